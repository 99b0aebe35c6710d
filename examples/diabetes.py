"""The diabetes example: a textbook model with a named family for each column, then the default.

python examples/diabetes.py diabetes.csv
"""

import sys

import ladybayes as lb
from ladybayes.families import Exponential, Gaussian

table = lb.read_table(sys.argv[1])
X, y = table.drop("Outcome"), table["Outcome"]

skewed = ["Pregnancies", "Insulin", "DiabetesPedigreeFunction", "Age"]
families = {name: (Exponential if name in skewed else Gaussian)(bins=10) for name in X.columns}
textbook = lb.NaiveBayes(families, weights=None)

print("The textbook model, trained on the first 576 rows\n")
print(lb.evaluate(textbook, X, y, shuffle=False))

print("\nThe same over 500 random splits, and the default model beside it\n")
for name, model in {"textbook": textbook, "default": lb.NaiveBayes()}.items():
    result = lb.evaluate(model, X, y, repeats=500)
    accuracy = f"{result.accuracy.mean:.3f} ± {result.accuracy.std:.3f}"
    print(f"  {name:8}  accuracy {accuracy}  log loss {result.log_loss.mean:.3f}")
print()
