"""The methods, one file each, with the normaliser and the classifiers. This module imports none of them."""

#: Name → "module.Class", in the order that menus show them.
BUILT_IN = {
    "awtsl-guided": "guided.GuidedAWTSL",
    "awtsl": "awtsl.AWTSL",
    "tsnmf": "tsnmf.TSNMF",
    "none": "none.NoAdaptation",
    "selftrain": "selftrain.SelfTraining",
    "awtsl-literal": "awtsl_literal.LiteralAWTSL",
    "pca": "pca.PCA",
    "lda": "lda.LDA",
    "tca": "tca.TCA",
    "jda": "jda.JDA",
    "tjm": "tjm.TJM",
    "tlda": "tlda.TLDA",
    "lsdt": "lsdt.LSDT",
    "gsl": "gsl.GSL",
    "tsdsl": "tsdsl.TSDSL",
    "dr": "dr.DR",
    "tsc": "tsc.TSC",
    "nmf": "nmf.NMF",
    "snmf": "snmf.SNMF",
    "coral": "coral.CORAL",
}

METHOD_NAMES = tuple(BUILT_IN)
NORMALIZATIONS = ("speaker", "corpus", "pooled", "source")
CLASSIFIERS = ("svm", "1nn", "selftrain")
