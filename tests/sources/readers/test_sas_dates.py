from datetime import date

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pandas.io.sas.sas_constants import sas_date_formats, sas_datetime_formats

from trees.sources.inspection import head
from trees.sources.opening import open_source
from trees.sources.readers.statistics_dates import as_days

DAYS = (date(2024, 2, 29) - date(1960, 1, 1)).days
DATES = {*sas_date_formats, "EURDFDD", "DEUDFWKX", "WEEKU", "YYWEEKV", "NLDATEYQ", "PDJULG", "HEBDATE"}
# TOD shows a time of day, whether it is given one or a whole moment.
MOMENTS = {*sas_datetime_formats, "EURDFDT", "NLDATMAP", "DTYYQC", "IS8601DT"} - {"TOD"}


@pytest.mark.parametrize("width", ["", "10", "10.", "22.3"])
def test_every_date_format_that_pandas_knows_and_the_national_ones_give_the_day(width):
    stored = dict.fromkeys(DATES, DAYS) | dict.fromkeys(MOMENTS, DAYS * 86_400)

    read = {name: as_days(np.array([count], float), "SAS", name + width) for name, count in stored.items()}

    assert [name for name, days in read.items() if days != (date(2024, 2, 29) - date(1970, 1, 1)).days] == []


@pytest.mark.parametrize("name", ["BEST12", "TIME8", "E8601TM", "DAYPART", "YEARGRP", "DATEGRP", "DTHCAUSE"])
def test_other_formats_and_users_own_stay_numbers(name):
    assert as_days(np.array([3.0]), "SAS", name) is None


def test_a_transport_files_formats_are_followed(tmp_path):
    formats = {"a": "YEAR4.", "b": "QTR.", "c": "EURDFDD10.", "d": "E8601DA10.", "e": "DTHCAUSE."}
    frame = pd.DataFrame(dict.fromkeys(formats, (DAYS, DAYS + 1)))
    pyreadstat.write_xport(frame, str(tmp_path / "t.xpt"), variable_format=formats)

    with open_source(tmp_path / "t.xpt") as table:
        assert head(table, 1) == [["2024-02-29"] * 4 + [str(DAYS)]]
