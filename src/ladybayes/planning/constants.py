"""The planner's statistical constants, each with its reason. Losses and charges are in nats."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # Holding rows out
    folds: int = 5  # a named family is tallied once for each
    few_rows: int = 3_000  # up to here the folds are doubled, since every training row counts
    few_tables: int = 1_000  # columns x classes; past this, that would take too long
    most_evidence: int = 12_000_000  # rows x classes x terms on which weights are fitted; memory
    fewest_validated: int = 100  # rows, however wide the table
    fewest_for_curves: int = 4  # a class of fewer rows has no width to speak of without one
    most_curve_loss: float = 30.0  # the most that holding a row out may cost a named curve

    # Rows that belong together
    fewest_to_judge: int = 20  # rows or values; fewer show no pattern in a column
    chance_repeats: float = 0.1  # a row that chance would repeat less often than this is a copy
    contested: float = (
        0.05  # of such rows differ in the label alone: chance is likelier than thought
    )
    common_row: float = 20.0  # times as many repeats as the median row's are no copying
    most_totals: int = 100  # fewer rows with weights are probably a table of totals
    shared_by_entity: float = 0.5  # the power of its design effect; some columns vary within one
    fewest_groups: int = 30  # fewer repeated values are categories
    fewest_named_groups: int = 8  # unless the column is named as a key is
    least_repeated: float = 0.3  # of the rows share their value of a key with another
    largest_group: float = 1.5  # times the rows over the fewest groups; no entity has more
    most_rows_each: float = 50.0  # past this, only its name marks a column as a key
    constant_kappa: float = 0.9  # agreement within groups; under 1, since values collide by chance
    label_kappa: float = 0.25  # a shop or a district seldom decides so much of the label
    amount_kappa: float = 0.3  # nothing but an entity makes equal amounts agree, and not near ones
    few_groups_kappa: float = 0.5  # with few or large groups, the name alone is not enough
    significant: float = 4.0  # standard errors, as many columns are tried

    # Identifiers and cautions
    identifier_repeats: float = 0.02  # of an identifier's rows may repeat another's
    namesakes: float = 0.25  # of the rows may repeat a person's name
    fewest_names: int = 50  # rows; in fewer, categories may all differ by chance
    longest_name: int = 30  # characters; longer cells are prose
    least_long_number: int = 100_000  # phone and account numbers have six digits or more
    chance_gain: float = 5.0  # a column of noise seldom gains more
    decisive: float = 0.6  # of the prior's loss of a class's only row; a bin gains less by chance

    # Families
    most_bins: int = 64  # more add noise, and no detail that smoothing would keep
    finer: int = 8  # times as many bins are tried for a rough column: enough for a year of days
    rows_a_bin: float = 30.0  # of those finer bins, at least
    most_bins_in_all: int = 32_768  # of all columns; a wider table has few sampled rows for each
    fewest_bins: int = 8  # however many columns and classes there are
    most_counts: int = 8_000_000  # cells x classes x folds: of all numbers, or one category column
    many_categories: int = 32  # fewer all have rows enough to need no more shrinkage
    shrinkages: tuple[float, ...] = (1.0, 4.0, 16.0)  # imagined rows in each category
    fewest_named: float = 3.0  # rows; a rarer category may well be a person's name
    least_rare_share: float = 0.25  # of the rows; fewer rare ones are not worth naming
    small_table: int = 100  # rows; in fewer, every category is rare
    bandwidths: tuple[float, ...] = (0.0, 1.0, 3.0, 9.0)  # in bins
    most_special: int = 8  # codes such as -9999 at either end of a column
    fewest_special: int = 5  # rows; a rarer far value is an outlier
    special_gap: float = 5.0  # times the usual step near that end
    # Of many candidates one looks best by luck. So each is charged some standard errors of its
    # loss, and a penalty against the plainest: Gaussians of one width.
    standard_errors: float = 1.6
    histogram_penalty: float = 0.5
    own_widths_penalty: float = 2.5
    log_penalty: float = 3.0
    codes_penalty: float = 5.0
    wide_table_penalty: float = 1.5  # grows once there are more columns than rows
    stray_dates: float = 0.05  # of the rows may be placeholders or slips, far from the others
    fewest_cycles: float = 1.5  # of a day, week or year; in one, a season is just a position

    # Weights. Each ridge is half of its number times a squared distance.
    ridge_to_mean: float = 6.0  # columns share what they learn about double counting
    crowded_ridge: float = 10.0  # more, where so many columns compete that some are lucky
    ridge_to_one: float = 1.0  # of that mean; too few rows give the textbook model
    extra_ridge: float = 30.0  # toward 0, since a pair was picked for looking good
    offset_ridge: float = 4.0
    own_weights: int = 128  # a Newton step costs the square of this
    shared_weights: int = 16  # among the weaker columns of a wider table
    most_offsets: int = 256  # classes; more have too few validation rows each


TUNING = Tuning()
