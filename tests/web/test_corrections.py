"""Column corrections outlast old pages, new readings and odd labels."""

import lxml.html
import pytest
from django.core.files.base import ContentFile

from trees.models import Dataset, Run

SIZES = "size,n,y\n" + "".join(f"{'SML'[i % 3]},{i * 1000},{i % 2}\n" for i in range(60))
ORDERED = {"level": "ordinal", "order": ["S", "M", "L"]}


class Tab:
    """A page left open. It sends its form as a browser would, whenever it is asked to."""

    def __init__(self, client, url, form):
        self.client, self.url, self.form = client, url, form
        self._show(client.get(url))

    def _show(self, response):
        self.text, page = response.text, lxml.html.fromstring(response.text)
        self.errors = [each.text_content().strip() for each in page.find_class("errorlist")]
        self.values = {}
        for name, value in page.get_element_by_id(self.form).form_values():
            self.values.setdefault(name, []).append(value.replace("\r\n", "\n").replace("\n", "\r\n"))

    def send(self, changes=None):
        """Whether it was taken."""
        response = self.client.post(self.url, self.values | (changes or {}))
        if response.status_code == 200:
            self._show(response)
        return response.status_code == 302


@pytest.fixture
def sizes(upload):
    return upload(SIZES)


@pytest.fixture
def tab(client):
    def tab(dataset, position=None):
        url = dataset.get_absolute_url()
        return (
            Tab(client, url, "columns")
            if position is None
            else Tab(client, f"{url}columns/{position}/", "column")
        )

    return tab


@pytest.fixture
def replace_file(work):
    def replace_file(dataset, text):
        name = dataset.upload.storage.save(dataset.upload.name, ContentFile(text.encode()))
        dataset.restart(upload=name, upload_size=len(text))
        work()

    return replace_file


def saved():
    return Dataset.objects.get().corrections


def test_an_old_page_applies_only_what_was_changed_on_it(sizes, tab):
    old = tab(sizes)
    tab(sizes, 0).send(ORDERED)
    tab(sizes, 1).send({"cuts": "20000", "missing": "0"})

    assert old.send({"continue": "", "column-0-missing": "L"})

    assert saved() == {
        "size": ORDERED | {"missing": ["L"]},
        "n": {"level": "scale", "cuts": [20000], "missing": ["0"]},
    }


@pytest.mark.parametrize(("position", "key"), [(None, "column-0-missing"), (0, "missing")])
def test_an_old_page_asks_before_it_replaces_a_newer_correction(sizes, tab, position, key):
    old = tab(sizes, position)
    tab(sizes).send({"column-0-missing": "S"})

    assert not old.send({key: "L"})
    assert ("Another page" in old.text, saved()) == (True, {"size": {"missing": ["S"]}})
    assert old.send()
    assert saved() == {"size": {"missing": ["L"]}}


@pytest.mark.parametrize(("position", "key"), [(None, "column-0-missing"), (0, "missing")])
def test_saving_twice_is_no_conflict(sizes, tab, position, key):
    page = tab(sizes, position)

    assert [page.send({key: "l"}) for _ in range(2)] == [True, True]


@pytest.mark.parametrize(("position", "key"), [(None, "column-0-level"), (0, "level")])
def test_an_old_page_corrects_the_column_of_that_name_or_says_it_is_gone(
    sizes, tab, replace_file, position, key
):
    first, second = tab(sizes, position), tab(sizes, position)
    replace_file(sizes, "y,size\n0,S\n1,M\n")
    first.send({key: "nominal"})
    assert saved() == {"size": {"level": "nominal"}}

    replace_file(sizes, "y,other\n0,S\n1,M\n")
    answer = second.client.post(second.url, second.values | {key: "nominal"}, follow=True)
    assert ("Nothing was saved" in answer.text, saved()) == (True, {})


@pytest.mark.parametrize(
    "corrections",
    [
        {},
        {"size": {"missing": ["S", "gone"]}, "n": {"missing": ["-1", "0.125"]}, "y": {"missing": ["1"]}},
        {"size": ORDERED | {"order": ["S", "gone", "M", "L"], "scores": [1.125, 2, 20500, 1e-9]}},
        {"n": {"level": "scale", "cuts": [20, 500, 1000.125]}, "y": {"level": "ordinal"}},
    ],
)
def test_saving_a_page_unchanged_changes_nothing(sizes, tab, corrections):
    sizes.correct(corrections)

    assert all(tab(sizes, position).send() for position in (None, 0, 1, 2))
    assert saved() == corrections


def test_a_missing_code_that_has_left_the_data_blocks_nothing(client, sizes, tab, replace_file, work):
    tab(sizes, 0).send(ORDERED | {"missing": "M", "scores": ["1", "", "5"]})
    replace_file(sizes, SIZES.replace("M", "L"))

    assert tab(sizes).send({"column-2-level": "nominal"})
    client.post(f"/datasets/{sizes.pk}/runs/new/", {"target": "size", "predictors": "y"})
    work()
    assert Run.objects.get().result().tree.target.labels == ("S", "L")


def test_a_new_label_in_an_ordered_column_is_shown_and_refused_before_the_run(
    client, sizes, tab, replace_file
):
    tab(sizes, 0).send(ORDERED)
    replace_file(sizes, SIZES + "XL,1,1\n")

    def run():
        return client.post(f"/datasets/{sizes.pk}/runs/new/", {"target": "y", "predictors": "size"})

    assert tab(sizes).errors == ["Not in its order yet: XL"]
    assert "leaves out 'XL'" in run().context["form"].errors["predictors"][0]
    assert tab(sizes, 0).send()
    assert (saved()["size"]["order"], run().status_code) == (["S", "M", "L", "XL"], 302)


def test_a_cut_point_that_reads_two_ways_is_asked_about_and_kept_in_its_box(sizes, tab):
    page = tab(sizes, 1)

    assert not page.send({"cuts": "20,500"})
    assert ("Write 20500" in page.errors[-1], page.values["cuts"], saved()) == (True, ["20,500"], {})


@pytest.mark.parametrize(
    ("column", "typed", "codes"),
    [
        (0, "A,B", ["A", "B"]),
        (0, "A, B", None),
        (0, '"A", "B"', ["A", "B"]),
        (0, '"A, B"', ["A, B"]),
        (0, '"A, B', None),
        (1, "5,9", ["5", "9"]),
        (1, "9,5", None),
        (1, '"9,5"', ["9.5"]),
        (2, "9,999", None),
        (2, "9; 99", None),
        (2, "none", None),
        (2, "9, 999", ["9", "999"]),
    ],
)
def test_missing_codes_are_taken_only_if_they_read_one_way(upload, tab, column, typed, codes):
    rows = (f"{('A', 'B', 'A, B')[i % 3]}\t{(5, 9, 9.5)[i % 3]}\t{i / 2}\n" for i in range(3000))
    dataset = upload("answers\tmark\tamount\n" + "".join(rows), "table.tsv")

    assert tab(dataset).send({f"column-{column}-missing": typed}) == bool(codes)
    assert tab(dataset, column).send()
    assert [correction["missing"] for correction in saved().values()] == ([codes] if codes else [])


def test_reading_options_take_a_space_as_separator_and_ask_about_codes(client, sizes):
    url = f"/datasets/{sizes.pk}/read/"

    assert list(
        client.post(url, {"missing": "-999,9", "header_row": "2e"}).context["options_form"].errors
    ) == [
        "header_row",
        "missing",
    ]
    client.post(url, {"delimiter": " "})
    assert Dataset.objects.get().options["delimiter"] == " "
