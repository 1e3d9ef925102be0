"""Tables and data as people and spreadsheets save them: the same numbers, or a message that names the cause."""

import zipfile

import openpyxl
import pytest

import derive
from derive.api.spreadsheets import read_cells, read_values
from derive.errors import InputError
from derive.meaning.data import parse_data
from derive.meaning.model import parse_model
from derive.meaning.problems import parse_problem
from derive.meaning.tables import parse_chances, parse_table

MODEL = parse_model("X_1..X_n ~ Normal(mu, 1)")


def table(text):
    return parse_table([row.split(",") for row in text.split()])


@pytest.mark.parametrize(
    "text",
    [
        "count,colour 3,red 5,tan 9,blue",
        "colour,count,note red,3,checked tan,5, blue,9,checked",
        "red,3,ok tan,5,ok blue,9,ok",
        "probability,count,colour 0.5,3,red 0.25,5,tan 0.25,9,blue",
    ],
)
def test_labels_may_stand_anywhere_and_remarks_are_passed_over(text):
    assert (table(text).rows, table(text).counts) == (("red", "tan", "blue"), ((3,), (5,), (9,)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sex,smokes,count f,yes,3 f,no,5 m,yes,9 m,no,2", "`smokes` holds no counts"),
        ("value,count,note 0,3,low 1,5,fair 2,9,high", "`note` holds no counts"),
        ("colour,probability red,0.5 tan,0.5", "a column of counts"),
        ("colour,a,b ,1,2 ,3,4 ,5,9", "a column of labels"),
        ("colour,count total,3 sum,3", "at least two rows"),
    ],
)
def test_a_doubtful_table_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        table(text)


@pytest.mark.parametrize(
    "text", ["sep=;\n3;100;4", '"3,100,4"', "(3, 100, 4)", "3,100,4,,\n", "3 100 4", '"3","100","4"']
)
def test_data_in_any_dress(text):
    assert parse_data(text, MODEL).values == (3, 100, 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3\n(4)\n5", "minus sign"),
        ("3,,4", "missing"),
        ('x\n""\n3\n4', "missing"),
        ('3\n""\n4', "missing"),
        ('"1,200","3,400"', "comma"),
        ("3,5 4,2", "comma"),
        ("1,200, 3,400", "comma"),
    ],
)
def test_doubtful_data_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_data(text, MODEL)


@pytest.mark.parametrize(
    "text",
    ["name,x\nana,3\n,\nbo,100\ncy,4", "x;note\n3;ok\n100\n4;", '"","x"\n"1",3\n"2",100\n"3",4', ",x\n0,3\n1,100\n2,4"],
    ids=["names", "remarks", "R", "pandas"],
)
def test_data_are_the_one_column_of_numbers(tmp_path, text):
    (path := tmp_path / "data.csv").write_text(text)
    assert parse_data(read_values(path), MODEL).values == (3, 100, 4)


@pytest.mark.parametrize(
    "text",
    [
        "name,x\nana,\nbo,1\ncy,2",
        "name,x\nana,NA\nbo,1",
        "a,1\nb,\nc,2",
        "1,500 kg\n2,100 kg",
        "id,x\n1,3\n2,5",
        "3\n4,ok",
        "ana,1\nbo,2\nTotal,3",
    ],
)
def test_no_value_of_a_table_is_lost(tmp_path, text):
    (path := tmp_path / "data.csv").write_text(text)
    with pytest.raises(InputError):
        parse_data(read_values(path), MODEL)


def test_a_workbook_is_read_whole_from_its_first_sheet_of_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the survey"])
    book.create_sheet().append(["a\nb", *range(300)])
    book.save(path := tmp_path / "wide.xlsx")
    assert read_cells(path) == [["a b", *map(str, range(300))]]


def test_a_cell_holds_nothing_that_a_terminal_would_obey(tmp_path):
    (path := tmp_path / "table.csv").write_text("\x1b[2Jill\0,0.25,0.5,seen\nwell,0.75,0.1,")
    chances = parse_chances(read_cells(path), "")
    assert (chances.labels, chances.first) == (("[2Jill", "well"), (0.25, 0.75))


@pytest.mark.parametrize(
    ("content", "cause"), [("<" * 11_000_000, "limit"), ("<a", "cannot read")], ids=["vast", "cut"]
)
def test_a_damaged_workbook_is_refused(tmp_path, content, cause):
    with zipfile.ZipFile(path := tmp_path / "table.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", content)
    with pytest.raises(InputError, match=cause):
        read_cells(path)


def test_a_vast_number_in_a_problem_is_refused():
    with pytest.raises(InputError):
        parse_problem("format = " + "9" * 5000)


def test_a_problems_names_hold_nothing_that_a_terminal_would_obey():
    with pytest.raises(InputError, match="cannot be printed"):
        parse_problem('[loss]\n"a\\u001b" = { go = 1 }\nb = { go = 0 }')


def test_a_tables_labels_are_shown_as_written(tmp_path):
    labels = ["HIV+", "Low_risk", "18-25", "≥65"]
    (path := tmp_path / "table.csv").write_text("".join(f"{label},1/4,0.5\n" for label in labels), "utf-8")
    derivation = derive.posterior(path)
    results = derivation.terminal().partition("Results")[2].partition("Numeric")[0]
    assert all(label in results for label in labels) and derivation.latex().isascii()
