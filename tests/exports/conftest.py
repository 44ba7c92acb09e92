import pytest

from fanfold.graphs import create_research_graph
from fanfold.testing import ScriptedSource
from fanfold.tools import Page
from tests.support import story

HOSTILE = '<script>window.hacked=1</script><img src="http://127.0.0.1:9/x" onerror="window.hacked=1"> {{ 7*7 }}'
PAGES = [
    Page(
        "https://ferry.example/a_(b)?x=1&y=2", f"Ferry {HOSTILE}", f"The ferry carries 310 passengers {HOSTILE} daily."
    ),
    Page("https://launch.example/", "Launch", "The launch carries 40 passengers, well-rested."),
    Page("https://zh.example/", "渡轮", "这艘渡轮每次航行可搭载310名乘客。"),
]
REPORT = """# Boats & <b>ships</b>

## Capacity

**The ferry carries 310 passengers. [F1] The launch carries** 99 passengers. [F2] Dragons read array[1] there.

1. Together the boats carry 350 passengers. [F1][F2]
   - **渡轮：**每次可搭载310名乘客。[F3]

| Boat | Passengers |
|---|--:|
| launch | 40 [F2] |

## Other

```
<i>code</i>
```

### مرحبا بالعالم
"""


@pytest.fixture
def output():
    """A research run with a claim of every verdict."""
    model = story.model(
        lead=[story.plan("ferry", "launch", "渡轮"), story.done(REPORT)],
        citation={"supported": [1, 2, 5, 6], "unsourced": [3], "derived": [4]},
    )
    return create_research_graph(model, sources=[ScriptedSource(PAGES)]).invoke({"question": story.QUESTION})
