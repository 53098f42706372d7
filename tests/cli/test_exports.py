"""Files as sites, forms and spreadsheets export them."""

import fuserec
import pandas as pd
import pytest


@pytest.fixture
def fit(run, samples, tmp_path, monkeypatch):
    """Runs `fit` among the samples. The result also has the model, and the ratings that it was fitted on."""
    monkeypatch.chdir(samples)

    def fit(arguments):
        result = run("fit", *arguments.split(), "--effort", "quick", "-o", tmp_path / "model")
        if result.code == 0:
            result.path, result.model = tmp_path / "model", fuserec.load(tmp_path / "model")
            result.ratings = result.model.training_ratings()
        return result

    return fit


@pytest.mark.parametrize(
    ("arguments", "first"),
    [
        (
            "amazon_2018_headerless_item_user_rating_time.csv --user-col 2 --item-col 1",
            "AXAMPLEUSER000 B000000000 2",
        ),
        ("headerless_rowindex_user_item_rating.csv --user-col 2 --item-col 3 --rating-col 4", "1 101 2"),
        ("headerless_user_item_category_rating.txt --rating-col 4", "1 1 2"),
        ("headerless_user_rating_item.csv --rating-col 2", "1 1001 2"),
        ("headerless_six_columns.txt --user-col 1 --item-col 2 --rating-col 5 --time-col 6", "1 1 2"),
        ("base_ratings.csv --user-col 2 --item-col 1 --rating-col 3", "1 2 1"),
        ("amazon_2023_rating_only.csv", "AX0 B10000 2"),
        ("amazon_review_time_mm_dd_yyyy.csv --time-col reviewTime", "AX0 B00000 2"),
        ("recbole.inter --items recbole.item", "1 1 2"),
        ("survey_long_likert_words.csv", "u0 i0 2"),
        ("anime_minus_one_is_unrated.csv --missing-rating -1", "1 2 8"),
        ("wide_sheet_user_by_title.csv", "u0 Glass Meridian 3"),
        ("wide_pivot_to_csv_numeric_items.csv", "1 101 2"),
        ("jester_wide_99_missing.csv --missing-rating 99", "1 1 3.74"),
        ("pivot_zero_filled.csv --missing-rating 0", "1 3 3"),
        ("google_forms_likert_wide.csv --time-col Timestamp", "2 A Winter Errand 5"),
        ("qualtrics_three_header_rows.csv", "R_x0 Paper Harbour 2"),
    ],
)
def test_the_first_rating(fit, arguments, first):
    result = fit(arguments)
    assert result.code == 0, result.err
    assert "{} {} {:g}".format(*result.ratings.iloc[0]) == first


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("headerless_rowindex_user_item_rating.csv", "column 4 looks more like ratings"),
        ("headerless_user_item_category_rating.txt", "column 4 looks more like ratings"),
        ("headerless_user_rating_item.csv", "column 2 looks more like ratings"),
        ("headerless_six_columns.txt", "give positions from 1 as --user-col"),
        ("jester_long_99_missing.csv --rating-range -10,10", "in row 5, which is outside --rating-range"),
        ("jester_long_99_missing.csv", "in row 5, which is far off.*--missing-rating"),
        ("jester_wide_99_missing.csv", "in row 1, which is far off"),
        ("bad_date_in_row_4.csv --time-col date", "row_4.csv: .*'soon' in row 4"),
        ("base_ratings.csv --validation a.csv --validation b.csv", "takes one file"),
    ],
)
def test_refusals(fit, arguments, message):
    result = fit(arguments)
    assert result.code != 0 and pd.Series([result.err]).str.contains(message).item(), result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("amazon_2018_headerless_item_user_rating_time.csv", "taken as user, item, rating, timestamp"),
        ("bx_ratings_zero_is_unrated.csv", "many of 0, apart from the rest"),
        ("anime_minus_one_is_unrated.csv", "many of -1, apart from the rest"),
        ("pivot_zero_filled.csv", "many of 0"),
        ("wide_sheet_user_by_title.csv", "each row is taken as a user"),
    ],
)
def test_what_is_assumed_or_odd_is_said_once(fit, arguments, message):
    result = fit(arguments)
    assert (result.code, result.err.count(message)) == (0, 1), result.err


@pytest.mark.parametrize(
    ("arguments", "title"),
    [
        ("goodbooks_like_ratings.csv --items goodbooks_like_items_id_and_book_id.csv", "Salt and Lanterns"),
        ("ratings_item_col_anime_id.csv --items items_id_column_named_differently.csv", "Film 3"),
        (
            "base_ratings.csv --items items_long_one_row_per_tag.csv --items netflix_prize_movie_titles.csv",
            "Salt and Lanterns, Part Two",
        ),
    ],
)
def test_items_get_their_own_titles(fit, arguments, title):
    result = fit(arguments)
    assert "No features" not in result.err
    assert result.model.recommend("new", candidates=[3]).title.tolist() == [title]


def test_milliseconds_agree_with_dates_and_serial_days_refuse_them(fit, run):
    path = fit("timestamps_in_milliseconds.csv --time-col timestamp").path
    times = ("2023-01-01", "1672531200000", "1672531200", "2022-01-01")
    lists = [run("recommend", path, "--user", "u1", "--at", time).out for time in times]
    assert lists[0] == lists[1] == lists[2] != lists[3]
    assert "serial day" in run("recommend", path, "--at", "44927").error()
    path = fit("dates_as_spreadsheet_serials.csv --time-col timestamp").path
    assert "is a date, but the fit's times are numbers" in run("recommend", path, "--at", times[0]).error()


@pytest.mark.parametrize(
    ("ratings", "export", "items", "rating"),
    [
        ("imdb_model_ratings.csv", "imdb_ratings_export.csv", "Const", "Your Rating"),
        ("isbn_ratings.csv", "goodreads_library_export.csv", "ISBN", "My Rating"),
        (
            "isbn_ratings.csv --items goodreads_items_isbn_formula.csv",
            "letterboxd_ratings.csv",
            None,
            "Rating",
        ),
    ],
)
def test_one_persons_export_is_a_history(fit, run, ratings, export, items, rating):
    result, table = fit(ratings), pd.read_csv(export)
    ids = [f"000000010{k}" for k in range(len(table))] if items is None else table[items].str.strip('="')
    history = pd.DataFrame({"user": "me", "item": ids, "rating": table[rating]}).query("rating > 0")
    lists = run("recommend", result.path, "--history", export, "--user", "me").table()
    assert lists.score.tolist() == pytest.approx(result.model.recommend("me", history=history).score.tolist())
    assert "name its one user" in run("recommend", result.path, "--history", export).error()
