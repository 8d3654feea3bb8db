# ruff: noqa: F811, F821
"""Other answers to assignment 3. Each section stands in for one part's cell: see sitting.py."""

# %% other hand
factors = {(0, 0): 1, (1, 0): first_factor, (0, 1): second_factor, (1, 1): first_factor * second_factor}
counts = {v: np.prod([1 + factors[v[s - 1], v[s]] for s in range(3)]) for v in np.ndindex(2, 2, 2)}
two_dark = round(3 * counts[1, 1, 0] / sum(counts.values()), 3)


# %% other up
def hidden_input(v, W, c):
    inputs = np.zeros((*v.shape, len(c)))
    for s, j, d in np.ndindex(v.shape[1], len(c), len(W)):
        inputs[:, s, j] += v[:, (s + d) % v.shape[1]] * W[d, j]
    return inputs + c


# %% other down
def visible_input(h, W, b):
    return b + sum(np.roll(h @ row, d, axis=1) for d, row in enumerate(W))


# %% other free_energy
def free_energy(v, W, b, c):
    from scipy.special import log_expit

    return [log_expit(-inputs).sum() - b * ring.sum() for ring, inputs in zip(v, hidden_input(v, W, c), strict=True)]


# %% other redraw
def redraw(v, lost, W, b, c, k, rng):
    own, v = np.random.Generator(np.random.MT19937(rng.integers(2**32))), v.copy()
    for _ in range(k):
        inputs = hidden_input(v, W, c)
        h = np.heaviside(inputs + own.logistic(size=inputs.shape), 0)
        v[lost] = own.binomial(1, sigmoid(visible_input(h, W, b)[lost]))
    return v.astype(bool)


# %% other statistics
def statistics(v, shares, W, c):
    def slopes(score, theta):
        steps = 1e-5 * np.eye(theta.size).reshape(-1, *theta.shape)
        return np.reshape([shares @ np.subtract(score(theta - x), score(theta + x)) / 2e-5 for x in steps], theta.shape)

    for_W, for_c = slopes(lambda W: free_energy(v, W, 0, c), W), slopes(lambda c: free_energy(v, W, 0, c), c)
    return [for_W, float((shares @ v).sum()), for_c]


# %% other landing
def landing(data, W, b, c, k):
    from scipy.special import softmax

    m = data.shape[1]
    v, h = all_states(m), all_states(m * len(c))
    score = b * v.sum(axis=1, keepdims=True) + hidden_input(v, W, c).reshape(2**m, -1) @ h.T
    up, down = softmax(score, axis=1), softmax(score, axis=0)
    q = np.bincount([int("".join(str(int(bead)) for bead in row), 2) for row in data], minlength=2**m) / len(data)
    for _ in range(k):
        q = down @ (q @ up)
    return list(q)


# %% mistake hand: leaves out the units whose input is 0
ends, both = (1 + first_factor) * (1 + second_factor), 1 + first_factor * second_factor
two_dark = 3 * ends * both / (1 + 3 * ends + 3 * ends * both + both**3)


# %% mistake up: looks backwards round the ring
def hidden_input(v, W, c):
    return c + sum(np.roll(v, d, axis=1)[:, :, None] * row for d, row in enumerate(W))


# %% mistake up: does not close the ring
def hidden_input(v, W, c):
    padded = np.pad(v, [(0, 0), (0, len(W))])
    return c + sum(padded[:, d : d + v.shape[1], None] * row for d, row in enumerate(W))


# %% mistake down: turns the same way as on the way up
def visible_input(h, W, b):
    return b + sum(np.roll(h @ row, -d, axis=1) for d, row in enumerate(W))


# %% mistake free_energy: overflows
def free_energy(v, W, b, c):
    return -b * v.sum(axis=1) - np.log1p(np.exp(hidden_input(v, W, c))).sum(axis=(1, 2))


# %% mistake redraw: clamps only at the end
def redraw(v, lost, W, b, c, k, rng):
    x = v
    for _ in range(k):
        h = 1.0 * rng.binomial(1, sigmoid(hidden_input(x, W, c)))
        x = 1.0 * rng.binomial(1, sigmoid(visible_input(h, W, b)))
    return np.where(lost, x, v)


# %% mistake redraw: passes the hidden chances down
def redraw(v, lost, W, b, c, k, rng):
    for _ in range(k):
        v = np.where(lost, rng.binomial(1, sigmoid(visible_input(sigmoid(hidden_input(v, W, c)), W, b))), v)
    return v


# %% mistake redraw: flips the beads' coins only at the end
def redraw(v, lost, W, b, c, k, rng):
    for _ in range(k):
        h = 1.0 * rng.binomial(1, sigmoid(hidden_input(v, W, c)))
        v = np.where(lost, sigmoid(visible_input(h, W, b)), v)
    return rng.binomial(1, v)


# %% mistake redraw: gives a motif one coin for all its places
def redraw(v, lost, W, b, c, k, rng):
    for _ in range(k):
        h = 1.0 * (rng.random((len(v), 1, len(c))) < sigmoid(hidden_input(v, W, c)))
        v = np.where(lost, rng.binomial(1, sigmoid(visible_input(h, W, b))), v)
    return v


# %% mistake statistics: averages over the places
def statistics(v, shares, W, c):
    on = sigmoid(hidden_input(v, W, c)) / v.shape[1]
    for_W = [np.einsum("r,rs,rsj->j", shares, np.roll(v, -d, axis=1), on) for d in range(len(W))]
    return np.array(for_W), shares @ v.mean(axis=1), shares @ on.sum(axis=1)


# %% mistake landing: keeps only each bead's own chance between steps
def landing(data, W, b, c, k):
    m = data.shape[1]
    v, h = all_states(m), all_states(m * len(c))

    def table(on, states):
        return np.where(states == 1, on[:, None], 1 - on[:, None]).prod(axis=2)

    q = table(data, v).mean(axis=0)
    up = table(sigmoid(hidden_input(v, W, c)).reshape(len(v), -1), h)
    on = sigmoid(visible_input(h.reshape(len(h), m, -1), W, b))
    for _ in range(k):
        q = table((q @ up @ on)[None], v)[0]
    return q


# %% library free_energy
def free_energy(v, W, b, c):
    from rbm_lib import RBM

    m = v.shape[1]
    copies = [np.roll(np.pad(W, [(0, m - len(W)), (0, 0)]), s, axis=0) for s in range(m)]
    return RBM.from_arrays(np.hstack(copies), b, np.tile(c, m)).free_energy(v)
