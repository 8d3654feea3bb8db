# ruff: noqa: F811, F821
"""Other answers to assignment 5. Each section stands in for one part's cell: see sitting.py."""

# %% other hand
dark = sum(np.sqrt(4 * hand_x**a / hand_y ** (j + k)) for a, j, k in np.ndindex(2, 2, 2))
halfway_dark = round(1 / (1 + 8 / dark), 3)


# %% other log_f
def log_f(v, A, B, beta):
    from scipy.special import log_expit

    W, c = (np.hstack([(1 - beta) * A[i], beta * B[i]]) for i in (0, 2))
    return v @ (A[1] + beta * (B[1] - A[1])) - log_expit(-c - v @ W).sum(axis=1)


# %% other move
def move(v, A, B, beta, rng):
    own = np.random.Generator(np.random.MT19937(rng.integers(2**32)))
    W, c = (np.hstack([beta * B[i], (1 - beta) * A[i]]) for i in (0, 2))
    h = own.binomial(1, sigmoid(c + v @ W))
    pixels = [own.logistic(h @ W[i] + beta * B[1][i] + (1 - beta) * A[1][i]) > 0 for i in range(len(W))]
    return np.transpose(pixels)


# %% other cross
def cross(start, betas, score, step):
    visited = [start]
    for beta in betas[1:-1]:
        visited.append(step(visited[-1], beta))
    gains = [score(v, new) - score(v, old) for v, old, new in zip(visited, betas[:-1], betas[1:], strict=True)]
    return np.cumsum([np.zeros(len(start)), *gains], axis=0).tolist()


# %% other verdict
def verdict(log_w, images, A, B):
    from scipy.stats import sem

    first, second = (images @ b + np.logaddexp(0, c + images @ W).sum(axis=1) for W, b, c in (A, B))
    shares = softmax(log_w)
    ratio = log_w.max() - np.log(len(log_w) * shares.max()) + (len(B[2]) - len(A[2])) * np.log(2)
    error = np.hypot(len(shares) * sem(shares), sem(second - first))
    return [second.mean() - first.mean() - ratio, error, 1 / (shares @ shares)]


# %% other typical
def mean_log_weight(table, P):
    to_come = np.zeros(table.shape[1])
    for r in range(len(table) - 1, 0, -1):
        to_come = table[r] - table[r - 1] + P[r] @ to_come
    return float(np.exp(table[0] - logsumexp(table[0])) @ to_come)


# %% other bennett
def both_ways(forward, backward):
    low, high, prior = -1e6, 1e6, np.log(len(backward) / len(forward))
    while high - low > 1e-5:
        L = (low + high) / 2
        too_many = sigmoid(forward + prior - L).sum() > sigmoid(backward - prior + L).sum()
        low, high = (L, high) if too_many else (low, L)
    return L


# %% mistake hand: halves the free energies
dark = np.sqrt((1 + hand_x) * 4 * (1 + 1 / hand_y) ** 2)
halfway_dark = dark / (np.sqrt(8) + dark)


# %% mistake log_f: mixes the free energies
def log_f(v, A, B, beta):
    first, second = (v @ b + np.logaddexp(0, c + v @ W).sum(axis=1) for W, b, c in (A, B))
    return (1 - beta) * first + beta * second


# %% mistake log_f: overflows
def log_f(v, A, B, beta):
    layers = [(1 - beta, A), (beta, B)]
    return sum(x * v @ b + np.log1p(np.exp(x * (c + v @ W))).sum(axis=1) for x, (W, b, c) in layers)


# %% mistake move: passes the hidden chances down
def move(v, A, B, beta, rng):
    layers = [(1 - beta, A), (beta, B)]
    return rng.binomial(1, sigmoid(sum(x * (b + sigmoid(x * (c + v @ W)) @ W.T) for x, (W, b, c) in layers)))


# %% mistake move: scales the inputs only on the way down
def move(v, A, B, beta, rng):
    layers = [(1 - beta, A), (beta, B)]
    return rng.binomial(1, sigmoid(sum(x * (b + rng.binomial(1, sigmoid(c + v @ W)) @ W.T) for x, (W, b, c) in layers)))


# %% mistake move: shares the coins between the two layers
def move(v, A, B, beta, rng):
    coins, layers = rng.random((len(v), len(A[2]) + len(B[2]))), [(1 - beta, A), (beta, B)]
    down = sum(x * (b + (coins[:, : len(c)] < sigmoid(x * (c + v @ W))) @ W.T) for x, (W, b, c) in layers)
    return rng.binomial(1, sigmoid(down))


# %% mistake cross: moves before it reweighs
def cross(start, betas, score, step):
    v, history = start, [np.zeros(len(start))]
    for r in range(1, len(betas)):
        v = step(v, betas[r])
        history.append(history[-1] + score(v, betas[r]) - score(v, betas[r - 1]))
    return history


# %% mistake cross: moves at the old beta
def cross(start, betas, score, step):
    v, history = start, [np.zeros(len(start))]
    for r in range(1, len(betas)):
        history.append(history[-1] + score(v, betas[r]) - score(v, betas[r - 1]))
        v = step(v, betas[r - 1])
    return history


# %% mistake verdict: forgets the faded units
def verdict(log_w, images, A, B):
    from scipy.stats import sem

    first, second = (images @ b + np.logaddexp(0, c + images @ W).sum(axis=1) for W, b, c in (A, B))
    leads, shares = second - first - logsumexp(log_w, b=1 / len(log_w)), softmax(log_w)
    return leads.mean(), np.hypot(len(shares) * sem(shares), sem(leads)), 1 / (shares @ shares)


# %% mistake verdict: averages the logarithms
def verdict(log_w, images, A, B):
    from scipy.stats import sem

    leads, shares = log_f(images, A, B, 1) - log_f(images, A, B, 0) - log_w.mean(), softmax(log_w)
    return leads.mean(), np.hypot(len(shares) * sem(shares), sem(leads)), 1 / (shares @ shares)


# %% mistake typical: takes the chains to be in equilibrium
def mean_log_weight(table, P):
    return (softmax(table[:-1], axis=1) * np.diff(table, axis=0)).sum()


# %% mistake bennett: ignores the numbers of chains in Bayes's rule
def both_ways(forward, backward):
    from scipy.optimize import brentq

    return brentq(lambda L: sigmoid(np.append(forward, -backward) - L).sum() - len(backward), -1e4, 1e4)


# %% mistake bennett: averages the two estimates
def both_ways(forward, backward):
    return (logsumexp(forward, b=1 / len(forward)) - logsumexp(backward, b=1 / len(backward))) / 2


# %% library log_f
def log_f(v, A, B, beta):
    layers = [(1 - beta, A), (beta, B)]
    return -sum(RBM.from_arrays(*[share * x for x in machine]).free_energy(v) for share, machine in layers)


# %% library move
def move(v, A, B, beta, rng):
    W, c = (np.hstack([(1 - beta) * A[i], beta * B[i]]) for i in (0, 2))
    machine = RBM.from_arrays(W, (1 - beta) * A[1] + beta * B[1], c)
    return machine.sample(len(v), steps=1, start=v, seed=int(rng.integers(2**31)))
