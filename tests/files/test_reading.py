import gzip
import io
import unicodedata
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from fuserec.files import archives, read_features, read_ratings, read_table
from fuserec.tables import Columns

pytestmark = pytest.mark.filterwarnings("ignore:the file was read as", "ignore:there is no header")

ROWS = [("007", "NA", 4.5), ("7", "1234567890123456789", 2.0), ("José", "#1", -0.5), ("7", "1.10", 3.0)]
BODY = "".join(f"{user},{item},{rating}\n" for user, item, rating in ROWS)
CLEAN = "user,item,rating\n" + BODY
EUROPEAN = "user;item;rating\n" + "".join(f"{u};{i};{str(r).replace('.', ',')}\n" for u, i, r in ROWS)


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return file.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "my [file] é*"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal commas": EUROPEAN,
    "title": "Export, May\n\n" + EUROPEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "notes": "# Report\nUser,bob\n,,\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "letter case": "USER , Item,RATING\n" + BODY,
    "index": pd.DataFrame(ROWS, columns=["user", "item", "rating"]).to_csv(),
    "quotes": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "no header": BODY,
    "no header, decimal commas": EUROPEAN.partition("\n")[2],
    "double colons": BODY.replace(",", "::"),
    "spaces": BODY.replace(",", " "),
    "code fence": f"```csv\n{CLEAN}```\n",
    "padded with NUL": CLEAN.replace("José", "José\0"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")},
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(ratings=CLEAN),
    "parquet": pd.DataFrame(ROWS, columns=["user", "item", "rating"]).to_parquet(),
    "xlsx": workbook([["Notes"]], [["Title"], [], ["User", "Item", "Rating"], *ROWS[:3], [], [7, "1.10", 3]]),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_give_the_clean_ratings(saved, variant):
    frame = read_ratings(saved(VARIANTS[variant]))
    assert list(frame.columns) == ["user", "item", "rating"]
    assert list(frame.itertuples(index=False, name=None)) == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("user,item,rating\n", "no ratings"),
        ("Title\n\n" + EUROPEAN + "1;2;good\n", "'good' in row 8"),
        (CLEAN + "1,2,inf\n", "row 6, which is not finite"),
        (CLEAN + "8,,9\n", "'item' is empty in row 6"),
        (CLEAN + "Total,321,9\n", "row 6, which looks like a row of totals"),
        (CLEAN + "1,2,3,5\n", "row 6 has more than"),
        (CLEAN + "1,2,3\n" * 300 + "1,2,3,5\n", "row 306 has more than"),
        (CLEAN + '1,"2,3\n', "quote"),
        (CLEAN + "1.23457E+18,2,3\n", "rounded"),
        (workbook([["user", "item", "rating"], [1.2345678901234e18, 2, 3]]), "rounded"),
        ('user,item,rating\n1,2,"1,234"\n', "decimals or thousands"),
        ("user;item;rating;n\n1;2;3;98\n1;3;3;1.665\n", "row 3, which has a point that could mark"),
        ("user,item,rating,Rating\n1,2,3,4\n", "repeats 'rating'"),
        ("1,2,881250949,4\n", "add a header"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (VARIANTS["xlsx"][:500], "cut short"),
        (b"\xd0\xcf\x11\xe0", r"\.xls"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_errors_name_the_file_and_the_cause(saved, content, message):
    with pytest.raises(ValueError, match=r"my \[file\].*" + message):
        read_ratings(saved(content))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("\u22122 kg", "utf-8"), ("5 €", "cp1252"), ("Москва", "cp1251"), ("アニメ", "cp932")],
)
def test_encodings(saved, name, encoding):
    assert read_table(saved(f"user,item\n{name},1\n".encode(encoding))).user.tolist() == [name]


WORDS = {
    "cp1250": "człowiek żelazo popiół nóż świra pociąg Łódź miłość",
    "cp1251": "Москва зеркало судьба левиафан",
    "cp1253": "θίασος κουζίνα Αθήνα ρεμπέτικο",
    "cp1254": "şehir oğlum güneş değil İzmir \u0131ş\u0131k K\u0131ş Eşk\u0131ya",
    "cp1255": "ביקור התזמורת אסקימו לימון",
    "cp1256": "الحديد الأرض عمارة الرسالة",
    "cp874": "ฉลาด กรุงเทพ แฟนฉัน พระโขนง",
    "cp932": "①東京物語 七人の侍 となりのトトロ 羅生門",
    "gbk": "霸王别姬 活着 大话西游 无间道",
    "cp949": "똠방각하 기생충 올드보이 부산행",
    "cp950": "霸王別姬 悲情城市 臥虎藏龍 無間道",
}


@pytest.mark.parametrize("encoding", WORDS)
def test_titles_in_each_windows_code_page(saved, encoding):
    titles = [f"{a} {b}" for a in WORDS[encoding].split() for b in WORDS[encoding].split()]
    text = "item,title\n" + "".join(f"{k},{title}\n" for k, title in enumerate(titles))
    assert read_features(saved(text.encode(encoding))).title.tolist() == titles


def test_a_guessed_code_page_is_named_and_can_be_stated(saved):
    with pytest.warns(UserWarning, match="read as Windows-1252, as in 'Größe'.*encoding"):
        read_table(saved("user,item\nGröße,1\n".encode("cp1252")))
    assert read_table(saved("user,item\nłó,1\n".encode("cp852")), encoding="cp852").user.tolist() == ["łó"]
    with pytest.raises(ValueError, match="line 2 is not utf-8"):
        read_table(saved("user,item\né,1\n".encode("cp1252")), encoding="utf-8")


@pytest.mark.parametrize(
    "name", ["Pérez", "São", "ação", "Größe", "Þór", "€€€", "l\u2019été", "“Hi”", "20°C"]
)
@pytest.mark.parametrize("repeats", [1, 40])
def test_western_text(saved, name, repeats):
    text = "user,item\n" + f"{name},1\n" * repeats
    assert read_table(saved(text.encode("cp1252"))).user.tolist() == [name] * repeats


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_ascii_in_utf_16_is_not_taken_for_utf_8(saved, encoding):
    assert read_table(saved("user,item\na,1\n".encode(encoding))).to_numpy().tolist() == [["a", "1"]]


def test_an_open_quote_in_the_last_column_does_not_swallow_rows(saved):
    with pytest.raises(ValueError, match="quote"):
        read_features(saved('item,title\n1,"Open\n2,Shut\n'))


@pytest.mark.parametrize(
    "text", ["007\nb 2\n", "movieId\n007\nb 2", "Book\n007\nb 2", "title,item\nx,007\ny,b 2\n"]
)
def test_lists_of_ids(saved, text):
    assert read_features(saved(text)).iloc[:, -1].tolist() == ["007", "b 2"]


def test_a_list_of_ids_keeps_its_first_line(saved):
    assert read_features(saved("tt01\ntt02\n"))["id"].tolist() == ["tt01", "tt02"]


def test_size_limit(saved, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="limit"):
        read_ratings(saved(gzip.compress(CLEAN.encode() * 100)))


def test_rows_without_a_rating_are_kept_to_be_counted(saved):
    frame = read_ratings(saved("user,item,rating,timestamp\n1,2,3,9\n1,3,NA,9\n1,4\n"))
    np.testing.assert_array_equal(frame[["rating", "timestamp"]], [[3, 9], [np.nan, 9], [np.nan, np.nan]])


def test_the_order_of_pairs_without_a_header_is_stated(saved):
    with pytest.warns(UserWarning, match="columns 2 and 1 are taken as user and item"):
        assert read_table(saved("7,a\n"), Columns(item=1)).user.tolist() == ["a"]


def test_unusual_names_keep_their_ids(saved):
    path = saved("stars,who,what\n4,1.10,1e3\n")
    assert read_ratings(path, Columns(user="who", item="what")).to_numpy().tolist() == [[4, "1.10", "1e3"]]


@pytest.mark.parametrize("text", ["user,item\n01,b\n", "01,b\n", "01\tb", "Pairs\nuser,item\n01,b\n"])
def test_pairs(saved, text):
    assert read_table(saved(text)).to_dict("list") == {"user": ["01"], "item": ["b"]}


@pytest.mark.parametrize(
    ("separator", "prices"),
    [
        (",", ["1234.5", "-2", ""]),
        (",", ['"1,234.5"', "(2)", "n/a"]),
        (",", ["$1234.50", "$-2", ""]),
        ("\t", ["1234.5 kg", "\u22122 kg", ""]),
        (";", ["1.234,5", "2-", ""]),
        (";", ["1\u00a0234,5", "-2", ""]),
    ],
)
def test_features(saved, separator, prices):
    cells = [["id", "01", "2", "3"], ["title", "1984", "300", "9"], ["price", *prices]]
    cells += [["zip", "02139", "10001", ""], ["tags", "a|b|c|d|e|f|g", "NA", "a|b|c|d|e|f|g"]]
    frame = read_features(saved("Items\n" + "\n".join(map(separator.join, zip(*cells, strict=True)))))
    np.testing.assert_array_equal(frame.pop("price"), [1234.5, -2, np.nan])
    assert frame.fillna("").to_dict("list") == {name: rest for name, *rest in cells if name != "price"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",0,1\n007,1,2\n", {"id": ["007"], "0": [1], "1": [2]}),
        ("7,a\n8,b\n", {"id": ["7", "8"], "column2": ["a", "b"]}),
        ("code,kind\n1,book\n2,film\n", {"code": ["1", "2"], "kind": ["book", "film"]}),
        ("item,a,b,c\n1,,,\n2,,,\n", {"item": ["1", "2"], "a": [0, 0], "b": [0, 0], "c": [0, 0]}),
        ("id;t\n1;a,b,c\n2;d,e,f\n", {"id": ["1", "2"], "t": ["a,b,c", "d,e,f"]}),
        ("id;a;b\n1;1.234;0,5\n", {"id": ["1"], "a": [1234], "b": [0.5]}),
        ("7|31|F|writer|0\n", {"user": ["7"], "age": [31], "gender": ["F"], "occupation": ["writer"]}),
    ],
)
def test_feature_layouts(saved, text, expected):
    assert read_features(saved(text)).fillna(0).to_dict("list") == expected


@pytest.mark.parametrize(
    "name", ["ml-100k/raw/u.data", "formats/ml-1m/ratings.dat", "formats/ml-latest-small/ratings.csv"]
)
def test_movielens_files_equal_their_release(data_folder, name):
    path = data_folder / name
    np.testing.assert_array_equal(read_ratings(path).astype(float), read_ratings(path.parent))
