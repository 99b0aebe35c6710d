"""The options that describe a model and its decision."""

from click import Choice

from ladybayes.cli.model_settings import DecisionOptions, ModelOptions
from ladybayes.cli.options import option, option_group
from ladybayes.i18n import N_

positive_option = option("--positive", "CLASS", N_("The class that --threshold is for."))
threshold_option = option(
    "--threshold", "P", N_("Predict the positive class from this probability up."), type=float
)
family_option = option(
    "--family",
    "COL=NAME",
    N_(
        "A column's family; a bare NAME sets all the others. Repeatable. The names are "
        "auto, gaussian, exponential, lognormal, gamma, poisson, kde, histogram, categorical, "
        "bernoulli, multinomial, complement, text, woe, joint_gaussian and ignore."
    ),
    multiple=True,
)
group_option = option(
    "--group", "COL|none", N_("The column that tells which rows belong together.")
)

_DECISION = (
    positive_option,
    threshold_option,
    option(
        "--cost",
        "TRUE:PREDICTED=COST",
        N_("The cost of a mistake; any other costs 1. Repeatable."),
        multiple=True,
    ),
    option("--min-confidence", "P", N_("Abstain where the prediction is less likely."), type=float),
)
decision_options = option_group("decision", DecisionOptions, *_DECISION)
model_options = option_group(
    "model",
    ModelOptions,
    *_DECISION,
    family_option,
    option(
        "--weights",
        "auto|none|COL=W",
        N_("Learn the columns' weights (the default), use none, or set them. Repeatable."),
        multiple=True,
    ),
    option(
        "--pairs",
        "auto|N|COL,COL",
        N_("Add terms for columns that interact. Repeatable."),
        multiple=True,
    ),
    option(
        "--interactions",
        "auto",
        N_("Add every sort of interaction that helps: the most accurate model."),
        type=Choice(["auto"], case_sensitive=False),
    ),
    option(
        "--monotone",
        "COL=up|down",
        N_("Hold a column's effect rising or falling. Repeatable."),
        multiple=True,
    ),
    option("--alpha", "A", N_("Additive smoothing."), type=float),
    option(
        "--moment-bins", "N", N_("Take gaussian and exponential moments from N bins."), type=int
    ),
    option(
        "--prior",
        "uniform|CLASS=P",
        N_("A class's prior. Repeat it for every class."),
        multiple=True,
    ),
    group_option,
    option("--seed", "S", N_("Seeds samples and splits."), default=0),
)
