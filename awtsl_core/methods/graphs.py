"""Neighbour graphs over clips, kept sparse. Samples are rows."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from sklearn.neighbors import NearestNeighbors


def nearest(X: np.ndarray, among: np.ndarray | None = None, k: int = 1) -> np.ndarray:
    """For each row of X, the indices of its k nearest rows of `among`, or else of X's other rows."""
    k = min(k, len(X) - 1 if among is None else len(among))
    if not k:  # a single clip has no neighbours
        return np.empty((len(X), 0), int)
    search = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(X if among is None else among)
    return search.kneighbors(None if among is None else X, return_distance=False)


def neighbour_graph(X: np.ndarray, k: int) -> sparse.csr_array:
    """Links two clips if either is among the other's k nearest."""
    arrows = _arrows(nearest(X, k=k), len(X))
    return arrows.maximum(arrows.T)


def two_corpus_graph(X: np.ndarray, ns: int, k: int) -> sparse.csr_array:
    """Links each clip to its k nearest in its own corpus and to its k nearest in the other."""
    Xs, Xt = X[:ns], X[ns:]
    blocks = [
        [_arrows(nearest(Xs, k=k), ns), _arrows(nearest(Xs, Xt, k), len(Xt))],
        [_arrows(nearest(Xt, Xs, k), ns), _arrows(nearest(Xt, k=k), len(Xt))],
    ]
    arrows = sparse.block_array(blocks, format="csr")
    return arrows.maximum(arrows.T)


def connected(graph: sparse.csr_array, X: np.ndarray) -> sparse.csr_array:
    """The graph in one piece: each piece is joined to the rest by its shortest link, as in Borůvka's spanning tree."""
    pieces, piece_of = csgraph.connected_components(graph, directed=False)
    if pieces == 1:
        return graph
    links = []
    for piece in range(pieces):
        inside, outside = np.flatnonzero(piece_of == piece), np.flatnonzero(piece_of != piece)
        partners = outside[nearest(X[inside], X[outside])[:, 0]]
        best = np.linalg.norm(X[inside] - X[partners], axis=1).argmin()
        links.append((inside[best], partners[best]))
    added = sparse.csr_array((np.ones(pieces), tuple(np.transpose(links))), shape=graph.shape)
    return connected(graph.maximum(added).maximum(added.T), X)


def laplacian(graph: sparse.csr_array) -> sparse.csr_array:
    """L, such that tr(YᵀLY) sums ‖yᵢ − yⱼ‖² over the links."""
    return sparse.csr_array(csgraph.laplacian(graph))


def incidence(graph: sparse.csr_array) -> sparse.csr_array:
    """B, such that BY has a row yᵢ − yⱼ for each link."""
    ends = sparse.triu(graph).nonzero()
    return _arrows(ends[0][:, None], graph.shape[0]) - _arrows(ends[1][:, None], graph.shape[0])


def _arrows(heads: np.ndarray, width: int) -> sparse.csr_array:
    """Ones at the columns that each row of `heads` lists."""
    starts = np.arange(len(heads) + 1) * heads.shape[1]
    return sparse.csr_array((np.ones(heads.size), heads.ravel(), starts), shape=(len(heads), width))
