# ruff: noqa: F811, F821
"""Other answers to assignment 2. Each section stands in for one part's cell: see sitting.py."""

# %% other hand
given_neighbour = np.array([[factor ** abs(k - other) for k in range(3)] for other in range(3)])
given_neighbour /= given_neighbour.sum(axis=1, keepdims=True)
second_deep = round((given_neighbour @ given_neighbour)[0, 2], 3)


# %% other conditional
def conditional(x, i, j, b, J):
    from scipy.special import softmax

    down, along = np.indices(x.shape[1:])
    near = x[:, abs(down - i) + abs(along - j) == 1]
    return softmax([bias - J * abs(near - k).sum(axis=1) for k, bias in enumerate(b[i, j])], axis=0).T


# %% other draw
def draw(chances, rng):
    return (chances / np.random.default_rng().exponential(size=chances.shape)).argmax(axis=1)


# %% other sweep
def sweep(x, chances_at, rng):
    def finish(charts, cell):
        if cell == charts[0].size:
            return charts
        depths = np.random.default_rng().multinomial(1, chances_at(charts, *divmod(cell, x.shape[2]))).argmax(axis=1)
        here = np.arange(charts[0].size).reshape(x.shape[1:]) == cell
        return finish(np.where(here, depths[:, None, None], charts), cell + 1)

    return np.concatenate([finish(some, 0) for some in np.array_split(x, min(len(x), 3))])


# %% other matrix
def sweep_matrix(p):
    def chance(s, t):
        lines = [p[(*t[:cell], slice(None), *s[cell + 1 :])] for cell in range(p.ndim)]
        return np.prod([line[k] / line.sum() for line, k in zip(lines, t, strict=True)])

    return np.array([[chance(s, t) for t in np.ndindex(p.shape)] for s in np.ndindex(p.shape)])


# %% other error
def true_error(P, pi, f, N):
    from scipy.linalg import toeplitz

    products = [f @ np.diag(pi) @ np.linalg.matrix_power(P, d) @ f for d in range(N)]
    return float(toeplitz(products).mean() - (pi @ f) ** 2) ** 0.5


# %% other estimate
def estimate(records, burn_in):
    import statistics

    each = [statistics.fmean(chain[burn_in:]) for chain in records.T]
    return [statistics.fmean(each), (statistics.variance(each) / len(each)) ** 0.5]


# %% mistake hand: draws the second cell from the first one's old depth
second_deep = factor**2 / (1 + factor + factor**2)


# %% mistake hand: divides by the same total whatever the first cell drew
second_deep = 3 * factor**2 / (1 + factor + factor**2) ** 2


# %% mistake conditional: the index -1 wraps round
def conditional(x, i, j, b, J):
    from scipy.special import softmax

    cells = [(i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)]
    near = [x[:, r, c, None] for r, c in cells if r < x.shape[1] and c < x.shape[2]]
    return softmax(b[i, j] - J * sum(abs(np.arange(b.shape[2]) - depth) for depth in near), axis=1)


# %% mistake conditional: measures from the neighbours' mean depth
def conditional(x, i, j, b, J):
    from scipy.special import softmax

    down, along = np.indices(x.shape[1:])
    near = x[:, abs(down - i) + abs(along - j) == 1]
    return softmax(b[i, j] - J * abs((near[..., None] - np.arange(b.shape[2])).sum(axis=1)), axis=1)


# %% mistake draw: one random number for all the rows
def draw(chances, rng):
    return (rng.random() > chances.cumsum(axis=1)).sum(axis=1)


# %% mistake draw: a new random number at each border
def draw(chances, rng):
    return (rng.random(chances.shape) < chances.cumsum(axis=1)).argmax(axis=1)


# %% mistake draw: seeds a generator at every call
def draw(chances, rng):
    return np.random.default_rng(0).multinomial(1, chances).argmax(axis=1)


# %% mistake sweep: every cell sees the old chart
def sweep(x, chances_at, rng):
    new = x.copy()
    for i, j in np.ndindex(x.shape[1:]):
        new[:, i, j] = draw(chances_at(x, i, j), rng)
    return new


# %% mistake sweep: goes down the columns
def sweep(x, chances_at, rng):
    x = x.copy()
    for j, i in np.ndindex(x.shape[2], x.shape[1]):
        x[:, i, j] = draw(chances_at(x, i, j), rng)
    return x


# %% mistake sweep: overwrites the charts that it was given
def sweep(x, chances_at, rng):
    for i, j in np.ndindex(x.shape[1:]):
        x[:, i, j] = draw(chances_at(x, i, j), rng)
    return x


# %% mistake matrix: multiplies in the opposite order
def sweep_matrix(p):
    states, P = np.array(list(np.ndindex(p.shape))), np.eye(p.size)
    for cell in range(p.ndim):
        weights = np.delete(states[:, None] == states, cell, axis=2).all(axis=2) * p.ravel()
        P = weights / weights.sum(axis=1, keepdims=True) @ P
    return P


# %% mistake error: counts every distance N times, as for an endless run
def true_error(P, pi, f, N):
    g = f - pi @ f
    C = [(pi * g) @ np.linalg.matrix_power(P, d) @ g for d in range(N)]
    return np.sqrt((2 * sum(C) - C[0]) / N)


# %% mistake error: moves the records as if they were a distribution
def true_error(P, pi, f, N):
    g = f - pi @ f
    C = np.array([g @ np.linalg.matrix_power(P, d) @ (pi * g) for d in range(N)])
    return np.sqrt(C[abs(np.arange(N)[:, None] - np.arange(N))].mean())


# %% mistake estimate: takes all the records to be independent
def estimate(records, burn_in):
    kept = records[burn_in:]
    return kept.mean(), kept.std(ddof=1) / np.sqrt(kept.size)


# %% library matrix
def sweep_matrix(p):
    from rbm_lib.markov import gibbs_matrix

    return np.linalg.multi_dot([gibbs_matrix(p, pick) for pick in np.eye(p.ndim)])
