"""Write the Pima diabetes table, which the package `faraway` ships, as a CSV file.

The data is from the US National Institute of Diabetes and Digestive and Kidney Diseases.

    python examples/diabetes_table.py diabetes.csv
"""

import bz2
import sys
from importlib.metadata import distribution
from pathlib import Path

import polars as pl

NAMES = {
    "pregnant": "Pregnancies",
    "glucose": "Glucose",
    "diastolic": "BloodPressure",
    "triceps": "SkinThickness",
    "insulin": "Insulin",
    "bmi": "BMI",
    "diabetes": "DiabetesPedigreeFunction",
    "age": "Age",
    "test": "Outcome",
}


def diabetes_table() -> pl.DataFrame:
    packed = distribution("faraway").locate_file("faraway/datasets/pima/pima.csv.bz2")
    table = pl.read_csv(bz2.decompress(Path(str(packed)).read_bytes()), infer_schema_length=None)
    return table.select(list(NAMES)).rename(NAMES)


if __name__ == "__main__":
    diabetes_table().write_csv(sys.argv[1])
