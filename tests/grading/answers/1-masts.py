# ruff: noqa: F811, F821
"""Other answers to assignment 1. Each section stands in for one part's cell: see sitting.py."""

# %% other hand
same = [f / (f + 2) for f in (first_factor, second_factor)]
outer_share = round(same[0] * same[1] + (1 - same[0]) * (1 - same[1]) / 2, 3)


# %% other energy
def energy(x, edges, J, b):
    x, (i, j) = np.array(x), np.transpose(edges)
    return float(-b[np.arange(len(x)), x].sum() - J @ (x[i] == x[j]))


# %% other table
def table(edges, J, b):
    from scipy.special import softmax

    x = np.indices([b.shape[1]] * len(b))
    biases = sum(b[i][x[i]] for i in range(len(b)))
    return softmax(biases + sum(weight * (x[i] == x[j]) for weight, (i, j) in zip(J, edges, strict=True)))


# %% other belief
def belief(p, mast, heard):
    p = p[tuple(slice(heard[i], heard[i] + 1) if i in heard else slice(None) for i in range(p.ndim))]
    return [np.take(p, k, axis=mast).sum() / p.sum() for k in range(p.shape[mast])]


# %% other information
def information(p, i, j, given):
    from scipy.special import rel_entr

    cases = np.einsum(p, range(p.ndim), [*given, i, j]).reshape(-1, p.shape[i], p.shape[j])
    return sum(rel_entr(q, np.outer(q.sum(axis=1), q.sum(axis=0)) / q.sum()).sum() for q in cases if q.any())


# %% other map
def find_edges(p):
    def interacts(i, j):
        return abs(np.diff(np.diff(np.log(p), axis=i), axis=j)).max() > 1e-7

    return {(i, j) for j in range(p.ndim) for i in range(j) if interacts(i, j)}


# %% other gradient
def gradient(log, edges, J, b):
    def slopes(score, theta):
        steps = 1e-4 * np.eye(theta.size).reshape(-1, *theta.shape)
        return np.reshape([(score(theta + step) - score(theta - step)) / 2e-4 for step in steps], theta.shape)

    def score(J, b):
        return np.log(table(edges, J, b)[tuple(log.T)]).mean()

    return [slopes(lambda J: score(J, b), J), slopes(lambda b: score(J, b), b)]


# %% mistake hand: forgets that the outer masts can share a channel without the middle one
outer_share = first_factor * second_factor / ((first_factor + 2) * (second_factor + 2))


# %% mistake energy: multiplies channels as if they were bits
def energy(x, edges, J, b):
    return -sum(b[i, k] for i, k in enumerate(x)) - sum(J[e] * x[i] * x[j] for e, (i, j) in enumerate(edges))


# %% mistake table: overflows
def table(edges, J, b):
    weights = np.zeros([b.shape[1]] * len(b))
    for x in np.ndindex(weights.shape):
        weights[x] = np.exp(-energy(x, edges, J, b))
    return weights / weights.sum()


# %% mistake belief: loses count of the axes
def belief(p, mast, heard):
    for i, channel in heard.items():
        p = np.take(p, channel, axis=i)
    chances = p.sum(axis=tuple(k for k in range(p.ndim) if k != mast))
    return chances / chances.sum()


# %% mistake information: gives each case the same weight
def information(p, i, j, given):
    from scipy.special import rel_entr

    cases = np.einsum(p, range(p.ndim), [*given, i, j]).reshape(-1, p.shape[i], p.shape[j])
    cases = [q / q.sum() for q in cases if q.any()]
    return np.mean([rel_entr(q, np.outer(q.sum(axis=1), q.sum(axis=0))).sum() for q in cases])


# %% mistake map: hears one other mast at a time
def find_edges(p):
    masts = range(p.ndim)
    pairs = [(i, j) for j in masts for i in range(j)]
    return {(i, j) for i, j in pairs if all(information(p, i, j, [k]) > 1e-9 for k in masts if k not in (i, j))}


# %% mistake gradient: takes the model to be uniform
def gradient(log, edges, J, b):
    K = b.shape[1]
    sharing = np.array([(log[:, i] == log[:, j]).mean() for i, j in edges])
    return sharing - 1 / K, np.eye(K)[log].mean(axis=0) - 1 / K


# %% library table
def table(edges, J, b):
    from rbm_lib.mrf import MRF

    factors = {(i,): np.exp(row - row.max()) for i, row in enumerate(b)}
    factors |= {edge: np.exp(J[e] * np.eye(b.shape[1])) for e, edge in enumerate(edges)}
    return MRF(factors).marginal(list(range(len(b))))


# %% library belief
def belief(p, mast, heard):
    from rbm_lib.mrf import MRF

    return MRF({tuple(range(p.ndim)): p}).marginal([mast], heard)
