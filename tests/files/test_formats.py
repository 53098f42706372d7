import bz2
import datetime
import io
import lzma
import tracemalloc
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from fuserec.files import read_features, read_ratings, read_table, write_table

TABLE = pd.DataFrame({"user": ["007", "b"], "item": ["1234567890123456789", "é"], "rating": [4.5, 2.0]})
CSV = TABLE.to_csv(index=False).encode()


def read(tmp_path, content, reader=read_ratings, **options):
    (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
    return reader(tmp_path / "file", **options)


@pytest.mark.parametrize(
    "content",
    [
        *(TABLE.to_json(orient=orient) for orient in ("records", "columns", "split", "table")),
        TABLE.to_json(orient="records", lines=True).replace('"1234567890123456789"', "1234567890123456789"),
        bz2.compress(CSV),
        lzma.compress(CSV),
        pa.compress(CSV, "zstd", asbytes=True),
        pa.compress(CSV, "lz4", asbytes=True),
        CSV + b"\n" * 5000,
        f"```json\n// Exported today\n{TABLE.to_json(orient='records')}\n```\n",
    ],
    ids=range(11),
)
def test_formats_give_the_same_table(tmp_path, content):
    assert read(tmp_path, content)[[*TABLE]].to_dict("list") == TABLE.to_dict("list")


def test_a_zip_may_be_packed_with_zstandard_and_its_damage_is_named(tmp_path):
    pytest.importorskip("compression.zstd", reason="this Python was built without Zstandard")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("ratings.csv", CSV)
    assert read(tmp_path, packed.getvalue()).to_dict("list") == TABLE.to_dict("list")
    with pytest.raises(ValueError, match="damaged"):
        read(tmp_path, packed.getvalue().replace(b"\x28\xb5\x2f\xfd", bytes(4)))


@pytest.mark.parametrize(
    ("name", "n_ratings"),
    [
        ("amazon_2014_reviews.jsonl", 20),
        ("amazon_2014_reviews.json.gz", 20),
        ("amazon_2023_reviews.jsonl", 20),
        ("spark_parquet_folder", 40),
        ("zip_with_one_csv_and_readme.zip", 40),
        ("ratings.csv.bz2", 40),
        ("ratings.tar.gz", 40),
        ("tsv_open_quote_in_last_column_swallows_rows.tsv", 40),
    ],
)
def test_every_row_is_read(samples, name, n_ratings):
    assert len(read_ratings(samples / name)) == n_ratings


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ratings.sqlite", "SQLite"),
        ("netflix_prize_combined_data.txt", "Netflix"),
        ("yelp_ids_excel_name_error.csv", "'#NAME\\?' in row"),
    ],
)
def test_refusals_give_the_true_cause(samples, name, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        read_ratings(samples / name)


def test_a_folder_is_one_table_with_the_columns_that_its_subfolders_name(tmp_path):
    for k, user in enumerate(TABLE.user):
        (tmp_path / f"user={user}").mkdir()
        TABLE[k : k + 1].drop(columns="user").to_csv(tmp_path / f"user={user}" / "0.csv.gz", index=False)
    (tmp_path / "README.txt").write_text("Notes")
    assert read_ratings(tmp_path).to_dict("list") == TABLE.to_dict("list")
    (tmp_path / "films.csv").write_text("item,year\n1,1990\n")
    with pytest.raises(ValueError, match="not parts of one table"):
        read_ratings(tmp_path)


def test_an_archive_with_two_tables_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        archive.writestr("train.csv", CSV)
        archive.writestr("test.csv", CSV)
    with pytest.raises(ValueError, match=r"'train\.csv', 'test\.csv'"):
        read_ratings(tmp_path / "both.zip")


@pytest.mark.filterwarnings("ignore:the file was read as")
@pytest.mark.parametrize(
    ("name", "n_rows", "titles"),
    [
        ("tsv_title_starts_with_quote.tsv", 12, ['"Odd Bo" and Friends', '"Quiet Engines']),
        ("bx_books_backslash_quotes.csv", 8, ['Salt "and" Lanterns', 'Quiet "Engines"; a Memoir']),
        ("bx_books_backslash_quotes_no_semicolon.csv", 8, ['Salt "and" Lanterns', "Quiet Engines"]),
        ("netflix_prize_movie_titles.csv", 12, ["Salt and Lanterns, Part Two", "Quiet Engines"]),
    ],
)
def test_titles_stay_as_written(samples, name, n_rows, titles):
    [column] = (column for _, column in read_features(samples / name).filter(regex="(?i)title").items())
    assert (len(column), column[2:4].tolist()) == (n_rows, titles)


def test_stray_quotes_never_swallow_rows_in_silence(tmp_path):
    text = 'user,item,rating,note\na,x,1,"Good\nb,y,2,no\nc,z,3,the 12"\n'
    assert len(read(tmp_path, text.replace(",", "\t"))) == 3
    with pytest.warns(UserWarning, match="row 2 seems to hold further rows"):
        read(tmp_path, text)
    with pytest.raises(ValueError, match="line 2 starts with a quote"):
        read(tmp_path, text.replace('12"', '12" disc'))
    assert read(tmp_path, 'item\tnote\n1\t"two\nlines"\n', read_features).note.tolist() == ["two\nlines"]


def test_a_separator_can_be_stated(tmp_path):
    assert read(tmp_path, "user~~item\na,b~~c;d\n", read_table, separator="~~").user.tolist() == ["a,b"]


@pytest.mark.filterwarnings("ignore:there is no header")
@pytest.mark.parametrize(
    ("ratings", "items"),
    [
        ("double_colon_leading_zero_ratings.dat", "double_colon_leading_zero_movies.dat"),
        ("isbn_ratings.csv", "goodreads_items_isbn_formula.csv"),
    ],
)
def test_ids_are_spelled_alike_in_ratings_and_features(samples, ratings, items):
    assert set(read_ratings(samples / ratings).iloc[:, 1]) == set(read_features(samples / items).iloc[:, 0])


def test_ids_with_and_without_a_decimal_point_are_one(samples):
    assert read_ratings(samples / "ratings_ids_mixed_point_zero.csv").nunique().tolist()[:2] == [10, 12]


def test_a_row_of_units_is_skipped(samples):
    assert read_features(samples / "items_units_row.csv").price[:2].tolist() == [12.5, 1250.75]


def workbook(cells, *replacements):
    """A sheet with one rating and these further cells, and with these changes to its XML."""
    book, file, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["user", "item", "rating", "note"])
    book.active.append(["a", "x", 4, "plain"])
    for place, value in cells.items():
        book.active[place] = value
        book.active[place].number_format = "0.00"
    book.save(file)
    with zipfile.ZipFile(file) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            text = source.read(name).decode().replace("<v></v>", "<v />")
            for old, new in replacements:
                text = text.replace(old, new)
            target.writestr(name, text)
    return changed.getvalue()


def test_a_formula_needs_a_stored_value(tmp_path):
    zero, calculated = ("<v />", "<v>0</v>"), ('fullCalcOnLoad="1"', "")
    for changes in ((), (zero,), (calculated,)):
        with pytest.raises(ValueError, match="formula in C2 has no stored value"):
            read(tmp_path, workbook({"C2": "=1-1"}, *changes))
    assert read(tmp_path, workbook({"C2": "=1-1"}, zero, calculated)).rating.tolist() == [0]


def test_a_workbooks_escapes_are_decoded(tmp_path):
    assert read(tmp_path, workbook({"D2": "a_x000D_\nb"})).note.tolist() == ["a\nb"]


def test_a_far_empty_cell_takes_no_memory(tmp_path):
    content = workbook({"XFD50000": None, "D2": datetime.date(2024, 1, 1)})
    tracemalloc.start()
    shape = read(tmp_path, content).shape
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert shape == (1, 4) and peak < 20e6


def test_every_start_of_a_formula_is_escaped(tmp_path):
    starts = "=+-@\t\n\uff1d\uff0b\uff0d\uff20"
    write_table(pd.DataFrame({"text": [f"{start}x" for start in starts]}), tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").text.tolist() == [f"'{start}x" for start in starts]
