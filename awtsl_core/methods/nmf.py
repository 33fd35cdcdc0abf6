"""Non-negative matrix factorisation of the pooled corpora (Lee and Seung, 1999)."""

from dataclasses import dataclass

from awtsl_core.methods.factorization import Factorization


@dataclass(kw_only=True, eq=False, repr=False)
class NMF(Factorization):
    """Both corpora are rebuilt from one non-negative dictionary, with no use of labels.

    Args:
        n_components: Atoms in the dictionary.
        max_iter: Passes over the dictionary and the codes.
        tol: Stop when an iteration changes the objective by less than this share.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(NMF(n_components=10))
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 10)
    """

    name = "nmf"
    title = "NMF"
    summary = "Both corpora are rebuilt from one non-negative dictionary, with no use of labels."
    equation = r"\min_{U,V\ge 0}\ \|X-UV\|_F^2"
    ties_source = False
