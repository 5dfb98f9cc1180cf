import io
import zipfile

import pytest

from trees.exports.formats import FORMATS
from trees.growing.settings import Settings
from trees.models import Comparison, Run, Scoring
from trees.reports.origins import extent
from trees.reports.terminal.scoring_text import scoring_text
from trees.reports.terminal.text import result_text
from trees.scoring.scored import score

# On each plan, 150 rows weigh 1 and 150 weigh 3.
WEIGHTED = "plan,w,left\n" + "".join(
    f"{row.format(w)}\n" * 150 for row in ("basic,{},yes", "plus,{},no") for w in (1, 3)
)


@pytest.fixture
def grow(upload, user, work):
    dataset = upload(WEIGHTED)

    def grow(**settings):
        run = Run.objects.start(dataset, user, Settings(target="left", **settings))
        work()
        return Run.objects.get(pk=run.pk)

    return grow


@pytest.mark.parametrize(
    ("role", "words"),
    [("weight", "weighted by “w”, scaled to a mean of 1"), ("frequency", "as often as “w”")],
)
def test_each_page_and_document_names_the_column_that_weights_it(client, user, work, grow, role, words):
    run, plain = grow(**{role: "w"}), grow()
    jobs = Scoring.objects.start(run, run.dataset, user), Comparison.objects.start(run, plain, user)
    work()
    result = run.result()

    urls = [f"/runs/{run.pk}/{tab}" for tab in ("", "segments/", "validation/")]
    texts = [client.get(url).text for url in (*urls, *(job.get_absolute_url() for job in jobs))]
    texts += [result_text(result), scoring_text(score(result, run.dataset.load()), result.settings)]
    texts += [FORMATS[name].write(result).decode() for name in ("html", "pmml")]
    assert [text.count(words) for text in texts] == [1] * 9
    for name, part in (("xlsx", "xl/sharedStrings.xml"), ("pptx", "ppt/slides/slide1.xml")):
        assert words in zipfile.ZipFile(io.BytesIO(FORMATS[name].write(result))).read(part).decode()
    assert "result-weighting" not in client.get(plain.get_absolute_url()).text


def test_a_panel_gives_the_effective_base_of_weighted_rows(client, grow):
    weighted, plain = (client.get(f"/runs/{grow(weight=w).pk}/trees/0/nodes/1/").text for w in ("w", None))

    assert "<b>300</b> weighted rows" in weighted
    assert "Effective base 240" in weighted  # 600² / (150 + 150 × 9)
    assert "Effective base" not in plain


def test_a_heading_gives_the_training_rows_and_what_they_weigh(grow):
    result = grow(weight="w", holdout=0.3).result()

    assert extent(result, result.full) == f"420 rows ({result.tree.root.summary.n:.0f} weighted) · 3 nodes"
