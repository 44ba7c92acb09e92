"""Small PDFs, in which a test can put each word where it likes. PDFium needs no cross-reference table."""

PICTURE = "q 600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID ff> EI Q\n"


def at(left, bottom, text, size=10, font="Helvetica"):
    escaped = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /{font} {size} Tf {left} {bottom} Td ({escaped}) Tj ET\n"


def pdf(*pages, fields=(), rotate=0):
    """`fields` are the entries of widgets, or of notes with a subtype of their own, on the first page."""
    fonts = " ".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for name in ("Helvetica", "Helvetica-Bold")
    )
    widgets = " ".join(f"{3 + 2 * len(pages) + number} 0 R" for number in range(len(fields)))
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    form = f"/AcroForm << /Fields [{widgets}] >>" if fields else ""
    objects = [f"<< /Type /Catalog /Pages 2 0 R {form} >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for number, content in enumerate(pages):
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Rotate {rotate} /Contents {4 + 2 * number} 0 R "
            f"/Resources << /Font << {fonts} >> >> /Annots [{'' if number else widgets}] >>"
        )
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    objects += [f"<< /Type /Annot {'' if '/Subtype' in field else '/Subtype /Widget'} {field} >>" for field in fields]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode("cp1252")
