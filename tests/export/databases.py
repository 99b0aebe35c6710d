"""Running the exported SQL in real databases."""

import datetime as dt
import os
import sqlite3
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import duckdb
import numpy as np
import polars as pl
import psycopg
import pytest
from sqlglot import exp

from ladybayes.export.sql import to_sql

TYPES = {
    pl.Float64: "DOUBLE PRECISION",
    pl.Float32: "REAL",
    pl.Int64: "BIGINT",
    pl.Int32: "INTEGER",
    pl.Boolean: "BOOLEAN",
    pl.String: "TEXT",
    pl.Date: "DATE",
    pl.Datetime("us"): "TIMESTAMP",
    pl.Datetime("us", "UTC"): "TIMESTAMPTZ",
}


class Database:
    dialect = ""

    def __init__(self, connection):
        self.connection = connection

    def quoted(self, name):
        return exp.to_identifier(name, quoted=True).sql(self.dialect)

    def holds(self, frame):
        """Which rows this database can store."""
        return np.ones(len(frame), bool)

    def run(self, sql):
        """The names of the result's columns, and its rows."""
        result = self.connection.execute(sql)
        return [column[0] for column in result.description], result.fetchall()

    def load(self, frame, table):
        columns = [f"{self.quoted(name)} {TYPES[kind]}" for name, kind in frame.schema.items()]
        self.connection.execute(f"DROP TABLE IF EXISTS {self.quoted(table)}")
        self.connection.execute(f"CREATE TEMP TABLE {self.quoted(table)} ({', '.join(columns)})")
        self.insert(frame, self.quoted(table))

    def score(self, model, frame, table="data", keep=(), **options):
        """`model` is an estimator or a scoring model."""
        scoring = model.model_.scoring if hasattr(model, "model_") else model
        self.load(frame.with_columns(row=pl.int_range(len(frame))), table)
        sql = to_sql(scoring, self.dialect, table, keep=["row", *keep], **options)
        assert sql.startswith("SELECT") or self.dialect == "spark"  # where SQLGlot hoists a WITH
        names, rows = self.run(f"SELECT * FROM ({sql}) AS scored")
        return names[1:], [tuple(row[1:]) for row in sorted(rows, key=lambda row: row[0])]

    def check(self, model, frame, table="data"):
        frame = frame.filter(self.holds(frame))
        names, rows = self.score(model, frame, table)
        np.testing.assert_allclose(
            [row[1:] for row in rows], model.predict_proba(frame), rtol=0, atol=1e-9
        )
        assert [row[0] for row in rows] == model.predict(frame).tolist()
        return names


def address_in(variable, needed_in_ci=False):
    if address := os.environ.get(variable):
        return address
    stop = pytest.fail if needed_in_ci and os.environ.get("CI") else pytest.skip
    return stop(f"set {variable}, as docs/sql.md describes")


class DuckDB(Database):
    dialect = "duckdb"

    @staticmethod
    def connect():
        return duckdb.connect().execute("SET TimeZone = 'Asia/Shanghai'")

    def insert(self, frame, table):
        self.connection.from_arrow(frame.to_arrow()).insert_into(table)


class SQLite(Database):
    dialect = "sqlite"

    @staticmethod
    def connect():
        return sqlite3.connect(":memory:")

    def insert(self, frame, table):
        rows = [[str(v) if isinstance(v, dt.date) else v for v in row] for row in frame.rows()]
        marks = ", ".join("?" * frame.width)
        self.connection.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)


class PostgreSQL(Database):
    dialect = "postgres"

    @staticmethod
    def connect(**options):
        address = address_in("LADYBAYES_TEST_POSTGRES", needed_in_ci=True)
        return psycopg.connect(
            address, autocommit=True, options="-c TimeZone=Asia/Shanghai", **options
        )

    def insert(self, frame, table):
        with self.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in frame.rows():
                copy.write_row(row)


class MySQL(Database):
    dialect = "mysql"

    @staticmethod
    def connect():
        address = urlsplit(address_in("LADYBAYES_TEST_MYSQL"))
        import pymysql

        return pymysql.connect(
            host=address.hostname,
            port=address.port or 3306,
            user=address.username,
            password=address.password or "",
            database=address.path[1:],
            init_command="SET time_zone = '+00:00'",
        )

    def holds(self, frame):
        floats = frame.select(pl.selectors.float()).fill_null(0)
        return np.isfinite(floats.to_numpy()).all(axis=1) if floats.width else super().holds(frame)

    def run(self, sql):
        with self.connection.cursor() as cursor:
            cursor.execute(sql)
            return [column[0] for column in cursor.description or ()], cursor.fetchall()

    def load(self, frame, table):
        own = {"REAL": "FLOAT", "TIMESTAMP": "DATETIME(6)", "TIMESTAMPTZ": "TIMESTAMP(6)"}
        types = [own.get(TYPES[kind], TYPES[kind]) for kind in frame.dtypes]
        columns = ", ".join(map("{} {}".format, map(self.quoted, frame.columns), types))
        table = self.quoted(table)
        self.run(f"DROP TEMPORARY TABLE IF EXISTS {table}")
        self.run(f"CREATE TEMPORARY TABLE {table} ({columns}) ENGINE = MyISAM")
        rows = ", ".join(map(self.connection.escape, frame.rows()))
        self.run(f"INSERT INTO {table} VALUES {rows}")


class Spark(Database):
    dialect = "spark"

    @staticmethod
    def connect():
        master = address_in("LADYBAYES_TEST_SPARK")
        from pyspark.sql import SparkSession

        settings = {
            "spark.sql.session.timeZone": "UTC",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
        }
        session = SparkSession.builder.master(master).config(map=settings).getOrCreate()
        session.close = session.stop
        return session

    def run(self, sql):
        result = self.connection.sql(sql)
        return result.columns, result.collect()

    def load(self, frame, table):
        self.connection.createDataFrame(frame.to_arrow()).createOrReplaceTempView(
            self.quoted(table)
        )


DATABASES = {each.dialect: each for each in (DuckDB, SQLite, PostgreSQL, MySQL, Spark)}


@contextmanager
def opened(dialect, **options):
    with closing(DATABASES[dialect].connect(**options)) as connection:
        yield DATABASES[dialect](connection)
