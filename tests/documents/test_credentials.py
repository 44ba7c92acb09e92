"""Keys are assembled here from pieces, so that this file holds none."""

import csv

import openpyxl
import pytest

from fanfold.tools.documents import FolderIndex, Withheld, list_files, parse_file
from fanfold.tools.documents.credentials import blanked
from fanfold.tools.files import Workspace
from tests.documents.printing import at, pdf

RANDOM = "q7Lm2Zx9Rt4Vb8Nc1Kd6Hf3Jg5Wp0Ys7Ae2Uo9Ti"
BY_NAME = ["id_rsa", "credentials.json", "server.pem", "prod.env", "terraform.tfstate.backup", "app-secrets.yaml"]
BY_CONTENT = {
    "logins.md": "".join(f"Password: otter{n}\n" for n in range(6)),
    "deploy.txt": f"-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n{RANDOM}\n",
    "account.json": f'{{"private_key": "-----BEGIN PRIVATE KEY-----\\n{RANDOM}"}}',
    "notes.md": f"The token is ghp_{RANDOM}.",
    "client.py": f'client = OpenAI("sk-proj-{RANDOM}")',
    "app.yaml": "database:\n  password: " + "Tern-4-Ever!\n",
    "settings.ini": f"url = postgres://app:{RANDOM}@db/app",
    "words.yaml": "password: " + "Correct-Horse-Battery\n",
    "pet.yaml": "password: " + "MyDog2024!x\n",
    "short.yaml": "password: " + "hunter2\n",
    "plain.ini": "[db]\npassword = " + "swordfish\n",
    "dotted.yaml": "db:\n  password: " + "Zq94.nnnn\n",
    "terse.yaml": "db:\n  pass: " + "Zq93mmmm\n",
    "phrase.yaml": "passphrase: " + "correct horse battery staple\n",
    "pod.yaml": "env:\n  - name: DB_PASSWORD\n    value: " + "swordfish\n",
    "export.csv": "site,user,password\n" + "".join(f"s{n},ann,Zq83cc{n}x\n" for n in range(6)),
    "aws.cfg": f"aws_secret_access_key = {RANDOM}",
}
# Each file's text, and the password that takes the place of its @@.
BLANKED = {
    "run.sh": ("export DB_PASSWORD=@@\n", "correct-horse-battery"),
    "symbols.py": ('password = "@@"', "Tr0ub4dor$3x"),
    "db.py": ('password = "@@"\nconnect(password)\nrun("mysql -p@@")', "correcthorsebattery"),
    "phrase.js": ("login({ password: '@@', user })", "correct horse battery"),
    "address.txt": ("postgres://admin:@@@db/prod", "supersecretword"),
    "handover.md": ("The password for the router is @@.", "Tern4Ever"),
    "wifi.md": ("# Wifi\n\nPassword: @@\n\nAsk Ann.", "sunflowerpie"),
    "bold.md": ("- **Password:** @@", "sunflowerpie"),
    "told.md": ("The password is @@\n\nAsk Ann.", "bluegiraffe"),
    "bot.py": ('token = "@@"', RANDOM),
    "web.config": ('<add connectionString="Server=db;User Id=sa;Password=@@;" />', "Zq91kkkk"),
    "odbc.cs": ('Open("Server=db;Password=@@;Pooling=true");', "swordfish"),
    "server.xml": ("<server><username>ann</username><password>@@</password></server>", "swordfish"),
    "app.config": ('<add key="MailPassword" value="@@" />', "swordfish"),
    "dump.sh": ("mysql --password=@@ -h db", "swordfish"),
    "login.sh": ("docker login --password @@ registry", "Zq96pppp"),
    "call.sh": ('curl -H "Authorization: Bearer @@" host', RANDOM),
    "headers.json": ('{"Authorization": "Basic @@"}', "YW5uOnpxOTZwcHBw"),
    "link.md": ("Open /login?user=ann&password=@@&next=home", "Zq96pppp"),
    "typed.py": ('password: str = "@@"', "swordfish"),
    "role.sql": ("CREATE ROLE ann PASSWORD '@@';", "swordfish"),
    "guest.txt": ("Wifi password: @@ (guest)", "sunflowerpie"),
    "steps.txt": ("Login: ann, password: @@, then press enter.", "Zq86ffff"),
    "marks.txt": ("Password for the router: @@", "Zq8;h(h.h?"),
    "german.txt": ("Passwort: @@", "Zq89iiii"),
    "key.txt": ("passphrase: @@", "correct horse battery staple"),
    "door.txt": ("Passcode: @@", "4821"),
    "dots.txt": ("Password: @@", "Blue.Giraffe"),
    "cells.xml": ("<tr><td>Password</td><td>@@</td></tr>", "Zq89iiii"),
    "below.txt": ("Password:\n\n@@\n\nAsk Ann.", "Zq89iiii"),
    "wiki.md": ("| Service | Password |\n|---|---|\n| router | @@ |\n\nAsk Ann.", "sunflowerpie"),
    "bare.md": ("Service | Password | Owner\n--- | --- | ---\nrouter | `@@` | Ann", "Zq85eeee"),
    "facts.md": ("| Setting | Value |\n|---|---|\n| Password | @@ |\n| Network | Harbour |", "sunflowerpie"),
    "pasted.txt": ("Ours:\n\nsite\tpassword\nbank\t@@\n\nAsk Ann.", "Zq85eeee"),
    "alarm.md": ("Alarm password: @@", "tiger"),
    "guests.md": ("The wifi password is @@. Ask Ann.", "otters"),
    "terse.md": ("pw: @@", "Hv72kkLp9"),
    "mysql.md": ("Run `mysql -u root -p@@ shop`.", "Wm55rrXc2"),
    "curl.sh": ("curl -s -u ann:@@ localhost", "Rt66uuJk3"),
    "dutch.md": ("Wachtwoord: @@", "zonnebloem"),
    "chinese.md": ("密码：@@，请勿外传。", "Cd93ggHs1"),
    "spoken.md": ("路由器的密码是@@。", "Cd93ggHs1"),
    "far.md": ("Ann changed the password on Monday to @@. Order Ab12cd34 is late.", "Hv72kkLp9"),
    "section.md": ("## Bank Password\n\nUse @@ for now.\n\n## Orders\n\nAb12cd34", "Hv72kkLp9"),
    "example.py": ('import postgres\npostgres.postgres("postgres://me:@@@host")', "postgres"),
}
HARMLESS = {
    "id_rsa.pub": f"ssh-rsa {RANDOM}",
    "secrets.py": "token = read_token(path2)\npassword = args.password1\napi_key = default_key2\n",
    "model.py": "password: SecretStr\ntoken = DEFAULT_TOKEN\nurl = 'postgres://user:password@host/db'\n",
    "ask.py": 'ask("Password: ", hide="always")\nlabels = {"password": "Your password"}\npassword = secret\n',
    "trade-secrets.txt": "A password: something you know.",
    "guide.md": "A key opens with -----BEGIN PRIVATE KEY-----.\n\nexport API_KEY=your-key-123\nDB_PASSWORD=${SECRET}",
    "pages.json": f'{{"input_token": "ExclusiveStartBackupArn", "next_page_token": "{RANDOM}"}}',
    "names.py": 'HEADER_TOKEN = "X-Access-Token"\npassword = 0x0000\n',
    "login.md": "The password is required. Try the key AKIA" + "IOSFODNN7EXAMPLE.",
    "rules.md": "Password: must be 8 characters\n\n```\npassword: str\npassword = self.password\n```",
    "terms.md": "The password is AES-256 encrypted. The token is base64-encoded.\nAuthorization: 2024-SEC-114",
    "calls.py": 'password = get2(x)\npassword = cfg2.value\nlogin(password=password2)\npassword = data2["x"]',
    "vault.yaml": "password: !vault |\n  x\nother:\n  password: ${{ secrets.DB }}\n  pass: true",
    "usage.sh": 'mysql --password="$DB_PASSWORD" --password-file=db1.txt  # --password sets it',
    "signup.md": "| Form | Password |\n|---|---|\n| Join | Required |\n| Leave | Required |\n| Read | Not asked |",
    "methods.md": "| Method | Use |\n|---|---|\n| password | Clear text |\n| scram-sha-256 | Best |\n| gss | Local |",
    "exams.md": "| Class | Pass | Password resets |\n|---|---|---|\n| 4a | 28 | 2nd time |\n\nAuthorization: pending",
    "form.xml": "<password>${env.PASSWORD}</password><label>Password</label><input type='password'>Required</input>",
    "states.md": "The wifi password is required. The guest password is free.\n\nPassword: none\n\n密码：至少八个字符",
    "policy.md": "Password Policy\n\nOffice365 hashes a password with argon2id or PBKDF2-SHA256, says INV20240017.",
    "prompts.sh": 'mysql -u root -p shop\nmysql -p"$PW" --port=3306\ncurl -u ann:$TOKEN x\ncurl -u me:password x',
    "sk-learn.md": "See sk-learn-and-other-machine-learning-libraries-in-2024.",
}


@pytest.mark.parametrize(("name", "text"), [*((name, "plain words") for name in BY_NAME), *BY_CONTENT.items()])
def test_credentials_are_read_only_when_named(folder, write, name, text):
    write({name: text})
    with pytest.raises(Withheld, match="name the file itself"):
        parse_file(folder / name)
    assert parse_file(folder / name, named=True).text


@pytest.mark.parametrize("name", BLANKED)
def test_a_password_is_blanked_and_the_rest_is_read(folder, write, name):
    text, password = BLANKED[name]
    write({name: text.replace("@@", password)})
    document = parse_file(folder / name)
    assert (document.text, "withheld" in document.unread[0]) == (text.replace("@@", "(withheld)").rstrip(), True)
    assert password in parse_file(folder / name, named=True).text


TABLES = {
    "browser": [
        ["name", "url", "username", "password", "note"],
        ["bank", "", "ann", "Zq84,d d", ""],
        ["", "", "", "Zq1x", "a"],
    ],
    "two columns": [["user", "password"], ["ann", "Zq81aaaa"], ["bob", "Zq"]],
    "first column": [["Password", "user"], ["Zq81aaaa", "ann"]],
    "pairs": [["Wifi password", "Zq81aaaa"], ["Network", "Harbour"]],
    "one column": [["login_password"], ["Zq81aaaa"]],
    "under a title": [["Our logins"], [], ["Site", "User", "Password (old)"], ["bank", "ann", "Zq81aaaa"]],
    "with figures": [["Site", "", "Password"], ["bank", "ann", "Zq81aaaa"], ["mail", "7", "Zq82bbbb"]],
}


@pytest.mark.parametrize("rows", TABLES.values(), ids=TABLES)
def test_a_column_of_passwords_is_blanked_in_a_sheet_and_in_the_text_that_a_task_edits(folder, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(folder / "a.xlsx")
    with (folder / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    texts = [parse_file(folder / name).text for name in ("a.xlsx", "a.csv")]
    for text in (*texts, blanked("a.csv", (folder / "a.csv").read_bytes().decode())):
        assert "Zq" not in text
        assert all(cell in text for row in rows for cell in row if "Zq" not in cell)


def test_a_column_of_passwords_is_blanked_in_a_pdf_whose_cells_wrap(folder):
    rows = [("System", "Password", "Notes"), ("Router in the", "Zq81mmTk4", "Restart it if"), ("back room", "", "")]
    rows += [("Bank", "Summer2024", "Ask Ann")]
    cells = (at(50 + 150 * x, 700 - 14 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row))
    (folder / "a.pdf").write_bytes(pdf("".join(cells)))
    text = parse_file(folder / "a.pdf").text
    assert (text.count("(withheld)"), "Zq81" in text, "Summer" in text, "back room" in text) == (2, False, False, True)


def test_a_column_of_passwords_is_blanked_in_the_source_of_a_page():
    page = "<table><tr><th>System<th>Password<th>Owner\n<tr><td>Router<td>{}</td><td>Ann\n<tr><td>Bank<td> {}\n<td>Bob"
    assert blanked("a.html", page.format("Zq81&amp;Tk4", "an")) == page.format("(withheld)", "(withheld)")
    with pytest.raises(Withheld):
        blanked("a.html", page.format("Zq81<b>mm</b>Tk4", "an"))


@pytest.mark.timeout(20)
@pytest.mark.parametrize("piece", ["password ", "A Password\n", "Password: Zq81mmTk4\n", "curl mysql ", "PASSWORD" * 9])
def test_prose_full_of_labels_is_soon_read(piece):
    assert blanked("a.md", piece * 20_000).startswith(piece[:9])


@pytest.mark.timeout(20)
@pytest.mark.parametrize("piece", ["password,", "| password | a |\n", "password=", "password:\n", 'password,"\n'])
def test_a_text_full_of_labels_is_soon_read(piece):
    assert blanked("a.csv", piece * 20_000).startswith(piece[:9])


@pytest.mark.parametrize("name", HARMLESS)
def test_talk_of_credentials_is_read(folder, write, name):
    write(HARMLESS)
    assert parse_file(folder / name).text == HARMLESS[name].rstrip()


def test_the_index_names_what_it_withholds(folder, write, tmp_path):
    write({**BY_CONTENT, "prod.env": "PORT=1", "ferry.md": "The ferry sails."})
    (folder / "link.txt").symlink_to("prod.env")
    index = FolderIndex(folder, tmp_path / "cache")
    assert {path for path, cause in index.refresh() if "withheld" in cause} == {*BY_CONTENT, "prod.env", "link.txt"}
    assert len(index) == 1


def test_a_task_lists_no_credentials(folder, write):
    write({"prod.env": "PORT=1", "credentials": "a", "notes.md": BY_CONTENT["notes.md"]})
    sizes, withheld, _ = Workspace(folder).listing()
    assert (sizes, set(withheld)) == ({}, {"prod.env", "credentials", "notes.md"})
    with pytest.raises(Withheld):
        Workspace(folder).read("notes.md")


@pytest.mark.parametrize("ignore_file", ["git/ignore", "elsewhere"])
def test_gits_global_ignore_list_is_kept_to_and_named(folder, write, monkeypatch, ignore_file):
    config = folder.parent / "config"
    monkeypatch.setenv("XDG_CONFIG_HOME", str(config))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config / "gitconfig"))
    write({f"../config/{ignore_file}": "*.private\n", "a.private": "", "b.private": "", ".gitignore": "!b.private"})
    if ignore_file == "elsewhere":
        write({"../config/gitconfig": f"[core]\nexcludesFile = {config}/elsewhere\n"})
    skipped = []
    assert list_files(folder, lambda path, _: skipped.append(path)) == [folder / "b.private"]
    assert skipped == [str(folder / "a.private")]
