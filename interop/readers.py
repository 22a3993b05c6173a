"""Prints, as JSON, what pandas, Polars and Spark each see in a lake.

Types get DuckDB's names. One that no table should have keeps its own, and so
fails the comparison in readers_test.go.
"""

import json
import sys
from collections.abc import Callable, Iterable

import pandas as pd
import polars as pl
import pyarrow as pa
from pyspark.sql import SparkSession, functions

TABLES = ["events", "attempts", "jobs", "sources", "rejects"]
TEXT, LIST, MAP = "VARCHAR", "VARCHAR[]", "MAP(VARCHAR, VARCHAR)"
TIME = "TIMESTAMP WITH TIME ZONE"

Facts = dict[str, object]


def facts(rows: int, columns: Iterable[tuple[str, str, int]]) -> Facts:
    return {
        "rows": rows,
        "columns": {name: {"type": kind, "values": n} for name, kind, n in columns},
    }


def pandas_type(dtype: object) -> str:
    if isinstance(dtype, pd.CategoricalDtype):
        return TEXT if pd.api.types.is_string_dtype(dtype.categories) else str(dtype)
    arrow = getattr(dtype, "pyarrow_dtype", pa.null())
    if pa.types.is_dictionary(arrow):
        arrow = arrow.value_type
    if pa.types.is_list(arrow) and arrow.value_type == pa.string():
        return LIST
    if pa.types.is_map(arrow) and arrow.key_type == arrow.item_type == pa.string():
        return MAP
    names = {
        pa.string(): TEXT,
        pa.int64(): "BIGINT",
        pa.float64(): "DOUBLE",
        pa.bool_(): "BOOLEAN",
        pa.timestamp("us", "UTC"): TIME,
    }
    return names.get(arrow, str(dtype))


def read_pandas(folder: str) -> Facts:
    frame = pd.read_parquet(folder, dtype_backend="pyarrow")
    return facts(
        len(frame),
        ((name, pandas_type(c.dtype), int(c.count())) for name, c in frame.items()),
    )


def read_polars(folder: str) -> Facts:
    names: dict[pl.DataType, str] = {
        pl.String(): TEXT,
        pl.Int64(): "BIGINT",
        pl.Float64(): "DOUBLE",
        pl.Boolean(): "BOOLEAN",
        pl.Datetime("us", "UTC"): TIME,
        pl.List(pl.String): LIST,
        pl.List(pl.Struct({"key": pl.String, "value": pl.String})): MAP,
    }
    frame = pl.read_parquet(folder)
    return facts(
        frame.height,
        ((c.name, names.get(c.dtype, str(c.dtype)), c.count()) for c in frame),
    )


def read_spark(folder: str) -> Facts:
    names = {
        "string": TEXT,
        "bigint": "BIGINT",
        "double": "DOUBLE",
        "boolean": "BOOLEAN",
        "timestamp": TIME,
        "array<string>": LIST,
        "map<string,string>": MAP,
    }
    frame = SparkSession.builder.getOrCreate().read.parquet(folder)
    counts = frame.select([functions.count(c).alias(c) for c in frame.columns])
    values = counts.collect()[0]
    return facts(
        frame.count(),
        ((name, names.get(kind, kind), values[name]) for name, kind in frame.dtypes),
    )


def main(lake: str) -> None:
    readers: dict[str, Callable[[str], Facts]] = {
        "pandas": read_pandas,
        "polars": read_polars,
        "spark": read_spark,
    }
    seen = {
        name: {table: read(f"{lake}/{table}") for table in TABLES}
        for name, read in readers.items()
    }
    json.dump(seen, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
