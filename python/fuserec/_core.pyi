"""The C++ core: indices and numbers in, numbers out. A test checks these stubs against the extension."""

import os
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

type _Floats = NDArray[np.float64]
type _Indices = NDArray[np.int32]
type _Path = str | os.PathLike[str]

def build_info() -> dict[str, Any]: ...

# Data

class Rows:
    def __init__(
        self,
        user: ArrayLike,
        item: ArrayLike,
        value: ArrayLike | None = None,
        time: ArrayLike | None = None,
        context: ArrayLike | None = None,
    ) -> None: ...

class Events:
    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(
        self, user: ArrayLike, item: ArrayLike, time: ArrayLike | None, count: ArrayLike | None
    ) -> None: ...

class SparseMatrix:
    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, cols: int, start: ArrayLike, column: ArrayLike, value: ArrayLike) -> None: ...

class SparseFeatures:
    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, values: SparseMatrix, group_end: ArrayLike) -> None: ...

class Data:
    def __init__(
        self,
        ratings: Rows,
        user_features: ArrayLike,
        item_features: ArrayLike,
        standardize: bool,
        events: Events | None = None,
        item_words: SparseMatrix = ...,
        user_sparse: SparseFeatures = ...,
        item_sparse: SparseFeatures = ...,
    ) -> None: ...
    def ratings(self) -> tuple[_Indices, _Indices, _Floats, _Floats, _Indices]: ...

class Additions:
    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(
        self,
        user_features: ArrayLike,
        item_features: ArrayLike,
        history: Rows | None,
        events: Events = ...,
        item_words: SparseMatrix = ...,
        user_sparse: SparseMatrix = ...,
        item_sparse: SparseMatrix = ...,
    ) -> None: ...

# Options and summary

class _Enum:
    __members__: ClassVar[dict[str, Any]]
    def __init__(self, value: int) -> None: ...
    def __int__(self) -> int: ...
    def __index__(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

class Precision(_Enum):
    identity: ClassVar[Precision]
    diagonal: ClassVar[Precision]
    full: ClassVar[Precision]
    known: ClassVar[Precision]

class Penalty(_Enum):
    l1: ClassVar[Penalty]
    tlp: ClassVar[Penalty]

class Solver(_Enum):
    auto: ClassVar[Solver]
    admm: ClassVar[Solver]

class Effort(_Enum):
    normal: ClassVar[Effort]
    quick: ClassVar[Effort]

class Status(_Enum):
    converged: ClassVar[Status]
    max_iter: ClassVar[Status]
    stalled: ClassVar[Status]

class Penalties:
    user_fusion: float | None
    item_fusion: float | None
    precision_fusion: float | None
    sparsity: float | None
    tau: float | None
    def __init__(self) -> None: ...

class Options:
    n_factors: int | None
    effort: Effort
    precision: Precision
    known_precision: _Floats
    penalty: Penalty
    penalties: Penalties
    precision_prior: float | None
    max_pairs: int | None
    solver: Solver
    tol: float | None
    max_iter: int
    lowest_rating: float | None
    highest_rating: float | None
    std_scale: float
    draft: bool
    seed: int
    def __init__(self) -> None: ...
    def copy(self) -> Self: ...

class Summary:
    @property
    def status(self) -> Status: ...
    @property
    def has_fused_model(self) -> bool: ...
    @property
    def n_sweeps(self) -> int: ...
    @property
    def n_linked_pairs(self) -> int: ...
    @property
    def objective(self) -> float: ...
    @property
    def optimality(self) -> float: ...
    @property
    def n_iter(self) -> int: ...
    @property
    def history(self) -> list[float]: ...
    @property
    def penalties(self) -> Penalties: ...
    @property
    def ceiling(self) -> Penalties: ...
    @property
    def precision_prior(self) -> float: ...
    @property
    def pooled_variance(self) -> float: ...
    @property
    def n_factors(self) -> int: ...
    @property
    def variance_bound_reached(self) -> bool: ...
    @property
    def n_correlated_items(self) -> int: ...
    @property
    def phases(self) -> dict[str, float]: ...

# The model

class Inputs:
    @property
    def n_user_features(self) -> int: ...
    @property
    def n_item_features(self) -> int: ...
    @property
    def has_time(self) -> bool: ...
    @property
    def has_ratings(self) -> bool: ...
    @property
    def n_words(self) -> int: ...
    @property
    def context_levels(self) -> list[int]: ...

class Role(_Enum):
    user: ClassVar[Role]
    item: ClassVar[Role]

class Occasion:
    def __init__(self, context: Sequence[int], time: float) -> None: ...

class ReasonKind(_Enum):
    baseline: ClassVar[ReasonKind]
    user_offset: ClassVar[ReasonKind]
    item_offset: ClassVar[ReasonKind]
    item_feature: ClassVar[ReasonKind]
    user_feature: ClassVar[ReasonKind]
    similar_item: ClassVar[ReasonKind]
    other_taste: ClassVar[ReasonKind]
    linked_item: ClassVar[ReasonKind]
    same_item: ClassVar[ReasonKind]
    context: ClassVar[ReasonKind]
    time: ClassVar[ReasonKind]

class Model:
    @property
    def summary(self) -> Summary: ...
    @property
    def inputs(self) -> Inputs: ...
    def predict(
        self,
        pairs: Rows,
        additions: Additions = ...,
        *,
        with_std: bool = False,
        conditional: bool = True,
        clip: bool = True,
        threads: int = 0,
    ) -> tuple[_Floats, _Floats]: ...
    def predict_distribution(
        self, pairs: Rows, additions: Additions, *, conditional: bool = True, threads: int = 0
    ) -> tuple[_Floats, _Floats]: ...
    def predict_interval(
        self, pairs: Rows, additions: Additions, *, level: float, conditional: bool = True, threads: int = 0
    ) -> tuple[_Floats, _Floats]: ...
    def recommend(
        self,
        users: ArrayLike,
        additions: Additions,
        occasion: Occasion,
        *,
        n: int,
        blend: bool = True,
        exclude_seen: bool = True,
        exclude: Rows | None = None,
        exclude_items: ArrayLike | None = None,
        candidates: ArrayLike | None = None,
        candidate_pairs: Rows | None = None,
        reasons: bool = False,
        diversity: float = 0.0,
        threads: int = 0,
    ) -> tuple[_Indices, _Indices, _Indices, _Floats, _Floats, _Floats, _Indices]: ...
    def similar_items(
        self, items: ArrayLike, n: int, additions: Additions, threads: int = 0
    ) -> tuple[_Indices, _Indices, _Indices, _Floats]: ...
    def prepare_lists(
        self, threads: int = 0, on_progress: Callable[[str, int], object] | None = None
    ) -> None: ...
    def events(self) -> tuple[_Indices, _Indices, _Floats, _Floats]: ...
    def user_event_counts(self) -> _Indices: ...
    def item_event_counts(self) -> _Indices: ...
    def explain(
        self, user: int, item: int, additions: Additions, occasion: Occasion
    ) -> list[tuple[ReasonKind, int, float, float]]: ...
    def log_likelihood(self, ratings: Rows, threads: int = 0) -> float: ...
    def user_coefficients(self) -> _Floats: ...
    def item_coefficients(self) -> _Floats: ...
    def ratings(self) -> tuple[_Indices, _Indices, _Floats, _Floats, _Indices]: ...
    def leave_one_out(self) -> tuple[_Floats, _Floats]: ...
    def user_rating_counts(self) -> _Indices: ...
    def item_rating_counts(self) -> _Indices: ...
    def user_precision(self, user: int) -> tuple[_Indices, _Indices, _Indices, _Floats]: ...
    def own_precisions(self) -> tuple[_Indices, _Indices, _Indices, _Floats]: ...
    def features(self, role: Role) -> _Floats: ...
    def feature_effects(self, role: Role, threads: int = 0) -> _Floats: ...
    def tastes(self, role: Role, threads: int = 0) -> tuple[_Floats, _Floats]: ...
    def context_effects(self, threads: int = 0) -> tuple[_Floats, _Floats, _Indices]: ...
    def item_graph(
        self, fdr: float, threads: int = 0
    ) -> tuple[_Indices, _Indices, _Floats, _Indices, _Floats, _Floats]: ...

def fit(
    data: Data,
    options: Options,
    warm_start: Model | None = None,
    threads: int = 0,
    on_progress: Callable[[str, int], object] | None = None,
) -> Model: ...

class Descriptions:
    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(
        self, rows: ArrayLike, features: ArrayLike, words: SparseMatrix, sparse: SparseMatrix
    ) -> None: ...

def update(
    model: Model,
    ratings: Rows,
    events: Events,
    users: Descriptions,
    items: Descriptions,
    options: Options,
    threads: int = 0,
) -> Model | None: ...

class ShardedFit:
    def __init__(self, data: Data, options: Options) -> None: ...
    @staticmethod
    def supports(options: Options) -> bool: ...
    def next_stage(
        self, most_shards: int, threads: int, on_progress: Callable[[str, int], object] | None
    ) -> int: ...
    def task(self, shard: int) -> NDArray[np.uint8]: ...
    def take(self, shard: int, result: NDArray[np.uint8]) -> None: ...
    def model(self) -> Model: ...

def run_shard(peers: object, threads: int) -> NDArray[np.uint8]: ...

# Files

FORMAT_VERSION: int

class ModelFileError(ValueError): ...

def save(path: _Path, model: Model, users: Sequence[str], items: Sequence[str], metadata: str) -> None: ...
def load(path: _Path) -> tuple[Model, list[str], list[str], bytes]: ...

class AtomicFile:
    def __init__(self, path: _Path) -> None: ...
    def fileno(self) -> int: ...
    def commit(self) -> None: ...
    def discard(self) -> None: ...
