"""What a request may hold, and its limits. docs/serving.md lists them."""

from typing import Annotated, Any, Literal, Self

from fastapi import HTTPException, Request
from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    StrictInt,
    StrictStr,
    ValidationError,
    model_validator,
)

MOST_BYTES = 1_000_000
MOST_N = 1_000
MOST_USERS = 100
MOST_ROWS = 10_000  # of each table or list of ids, and of a request's lists together
MOST_COLUMNS = 2_000
MOST_CELLS = 200_000


def _one_table(rows: list[Any]) -> list[Any]:
    """Rows with different columns would make a table that is far larger than their text."""
    kinds = {type(row) if isinstance(row, dict | list) else None for row in rows}
    if len(kinds) > 1:
        raise ValueError("its rows must all have one form: objects, lists or ids")
    width = len(set().union(*rows)) if dict in kinds else max(map(len, rows)) if list in kinds else 1
    if width > MOST_COLUMNS or width * len(rows) > MOST_CELLS:
        raise ValueError(f"a table may have at most {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells")
    return rows


Id = StrictStr | StrictInt
Cell = str | int | float | bool | None
Length = Annotated[int, Field(ge=0, le=MOST_N)]
# A row is an object, or a list of its values in the usual order.
Row = dict[str, Cell] | list[Cell]
Table = Annotated[list[Row], Field(max_length=MOST_ROWS), AfterValidator(_one_table)]
IdsOrPairs = Annotated[list[Id | Row], Field(max_length=MOST_ROWS), AfterValidator(_one_table)]
# A feature may also be a list of tags, or a vector.
Features = Annotated[
    list[dict[str, Cell | list[Cell]]], Field(max_length=MOST_ROWS), AfterValidator(_one_table)
]


class Arguments(BaseModel):
    """The arguments of one of the estimator's methods. One that is not given keeps its default there."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    def given(self) -> dict[str, Any]:
        return {name: value for name in self.model_fields_set if (value := getattr(self, name)) is not None}


class SimilarQuery(Arguments):
    item: str
    n: Length = 10


class ListOptions(Arguments):
    n: Length | None = None
    rank_by: Literal["blend", "rating"] | None = None
    exclude_seen: bool | None = None
    reasons: bool | None = None
    diversity: float | None = None
    at: str | float | None = None


class ListQuery(ListOptions):
    users: str = Field(validation_alias="user")


class Additions(Arguments):
    history: Table | None = None
    user_features: Features | None = None
    item_features: Features | None = None


class ListBody(ListOptions, Additions):
    users: Annotated[list[Id], Field(max_length=MOST_USERS)] | Id = Field(
        validation_alias=AliasChoices("users", "user")
    )
    exclude: IdsOrPairs | None = None
    candidates: IdsOrPairs | None = None
    events: Table | None = None
    context: Annotated[dict[str, Cell], Field(max_length=MOST_COLUMNS)] | None = None

    @model_validator(mode="after")
    def _few_rows(self) -> Self:
        if isinstance(self.users, list) and len(self.users) * (self.n or 0) > MOST_ROWS:
            raise ValueError(f"the number of users times n may be at most {MOST_ROWS:,}")
        return self


class PredictBody(Additions):
    pairs: Table
    conditional: bool | None = None


def read_query(kind: type[Arguments], request: Request) -> dict[str, Any]:
    values = dict(pairs := request.query_params.multi_items())
    if len(values) < len(pairs):
        raise HTTPException(422, "a parameter is given twice: ask for several users with POST")
    return kind.model_validate(values).given()


async def read_body(kind: type[Arguments], request: Request) -> dict[str, Any]:
    """A body that states too great a length is not read, and any other is read only up to the limit."""
    too_large = HTTPException(413, f"the body is larger than the limit of {MOST_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > MOST_BYTES:
            raise too_large
    return kind.model_validate_json(body, strict=True).given()


def describe_invalid(error: ValidationError) -> str:
    """The first few faults, each after its field. The input is not repeated."""
    faults = (
        f"{(fault['loc'] or ['the body'])[0]}: {fault['msg'].removeprefix('Value error, ')}"
        for fault in error.errors()[:3]
    )
    return "; ".join(dict.fromkeys(faults))
