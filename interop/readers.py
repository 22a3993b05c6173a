"""Prints, as JSON, what DuckDB, pandas, Polars and Spark each see in a lake.

Types get DuckDB's names. One that no table should have keeps its own, and so
fails the comparison in readers_test.go.
"""

import hashlib
import json
import sys
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
from pyspark.sql import SparkSession

TABLES = ["events", "attempts", "jobs", "capacity", "sources", "rejects", "commits"]
TEXT, LIST, MAP = "VARCHAR", "VARCHAR[]", "MAP(VARCHAR, VARCHAR)"
TIME = "TIMESTAMP WITH TIME ZONE"

# A column is its name, its type and its values.
Column = tuple[str, str, list[Any]]


def comparable(value: Any, kind: str) -> Any:
    """Undoes each reader's own way to give a time or a map."""
    if isinstance(value, datetime):
        return round(value.timestamp() * 1e6)
    if kind != MAP:
        return value
    if isinstance(value, dict):
        return sorted(value.items())
    return sorted(tuple(e.values()) if isinstance(e, dict) else e for e in value)


def facts(kind: str, cells: list[Any]) -> dict[str, object]:
    values = sorted(repr(comparable(c, kind)) for c in cells if c is not None)
    digest = hashlib.sha256("\n".join(values).encode()).hexdigest()
    return {"type": kind, "rows": len(cells), "values": len(values), "digest": digest}


def read_duckdb(folder: str) -> Iterator[Column]:
    rows = duckdb.read_parquet(f"{folder}/**/*.parquet", hive_partitioning=True)
    for name, kind in zip(rows.columns, rows.types):
        yield name, str(kind), [row[0] for row in rows.select(f'"{name}"').fetchall()]


def arrow_type(arrow: pa.DataType) -> str:
    if pa.types.is_dictionary(arrow):
        arrow = arrow.value_type
    if pa.types.is_list(arrow) and arrow.value_type == pa.string():
        return LIST
    if pa.types.is_map(arrow) and arrow.key_type == arrow.item_type == pa.string():
        return MAP
    names = {
        pa.string(): TEXT,
        pa.large_string(): TEXT,
        pa.int64(): "BIGINT",
        pa.float64(): "DOUBLE",
        pa.bool_(): "BOOLEAN",
        pa.timestamp("us", "UTC"): TIME,
    }
    return names.get(arrow, str(arrow))


def read_pandas(folder: str) -> Iterator[Column]:
    for name, column in pd.read_parquet(folder, dtype_backend="pyarrow").items():
        cells = pa.array(column)
        yield name, arrow_type(cells.type), cells.to_pylist()


def read_polars(folder: str) -> Iterator[Column]:
    names: dict[pl.DataType, str] = {
        pl.String(): TEXT,
        pl.Int64(): "BIGINT",
        pl.Float64(): "DOUBLE",
        pl.Boolean(): "BOOLEAN",
        pl.Datetime("us", "UTC"): TIME,
        pl.List(pl.String): LIST,
        pl.List(pl.Struct({"key": pl.String, "value": pl.String})): MAP,
    }
    for column in pl.read_parquet(folder):
        yield column.name, names.get(column.dtype, str(column.dtype)), column.to_list()


def read_spark(folder: str) -> Iterator[Column]:
    flat = {
        "string": TEXT,
        "bigint": "BIGINT",
        "double": "DOUBLE",
        "boolean": "BOOLEAN",
        "timestamp": TIME,
    }
    names = flat | {"array<string>": LIST, "map<string,string>": MAP}
    frame = SparkSession.builder.getOrCreate().read.parquet(folder)
    # Spark 3.3 takes a stricter reader for a query without lists and maps.
    for is_flat in (True, False):
        chosen = [(n, kind) for n, kind in frame.dtypes if (kind in flat) == is_flat]
        rows = frame.select([name for name, _ in chosen]).collect() if chosen else []
        for i, (name, kind) in enumerate(chosen):
            yield name, names.get(kind, kind), [row[i] for row in rows]


def main(lake: str) -> None:
    readers: dict[str, Callable[[str], Iterator[Column]]] = {
        "duckdb": read_duckdb,
        "pandas": read_pandas,
        "polars": read_polars,
        "spark": read_spark,
    }
    seen = {
        reader: {
            table: {name: facts(kind, c) for name, kind, c in read(f"{lake}/{table}")}
            for table in TABLES
        }
        for reader, read in readers.items()
    }
    json.dump(seen, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
