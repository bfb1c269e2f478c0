"""Time swiftshap against its peers: `python -m benchmarks --help`.

Method
    Each contender runs in its own subprocess, under a memory cap and a time cap, and only
    one runs at a time. Its public Python call is timed, conversion of the input included.
    A peer that cannot take category columns is given their codes, at no cost to it.

    The first rows of each result are compared with a reference (the model's own library
    where it can compute the quantity, else shap). A peer that disagrees, fails or is absent
    is reported and never counts as the fastest. If swiftshap does, the exit status is 1.

    After a warm-up, contenders take turns and the median counts; a peer that is clearly not
    the fastest gets no more turns. Small batches use different rows on each call.

    A slow peer whose cost per row is constant gets fewer rows. Its figure, marked "~", is
    its time for one row plus the measured cost of each further row, so building and other
    fixed costs are not multiplied. A peer cut off by the time cap has only a lower bound;
    where that is too low to rule it out as the fastest, the table says so and gives the
    ratio to that bound. Raise --time-cap to settle it.

    Peak memory is the resident memory that one call adds to its process, result included.
    It is measured on Linux only.

Extending
    Add a table in `tables`, a model in `cases` and `libraries`, a peer in `contenders`,
    and a kind of work in `tasks`.
"""
