# ruff: noqa: F811, F821
"""Other answers to assignment 6. Each section stands in for one part's cell: see sitting.py."""

# %% other hand
(s0, s1, s2), (_, g1, g2) = np.diff(scrap_b), scrap_g
scrap_eta = round((s1 * s1 - s0 * s2) / (g1 * s1 - g2 * s0), 3)
scrap_alpha = round((s1 - scrap_eta * g1) / s0, 3)


# %% other lumpiness
def lumpiness(batches, data):
    T, B, _ = batches.shape
    expected = B * data.mean(axis=0)
    return sum(np.linalg.norm(sum(batch) - expected) ** 2 for batch in batches) / (T * B * data.var(axis=0).sum())


# %% other coldness
def coldness(I, drawn):
    agreement, low, high = np.where(drawn, I, -I).ravel(), 0.1, 10
    while high - low > 0.002:
        middle = (low + high) / 2
        low, high = (middle, high) if agreement @ (1 - np.tanh(middle * agreement / 2)) > 0 else (low, middle)
    return (low + high) / 2


# %% other rate
def rate_and_momentum(b, g_b):
    # Summed from update 1 to update t, the rule relates the distance travelled to the total of the gradients.
    causes = np.array([g_b[1:].cumsum(axis=0), b[1:-1] - b[0]]).reshape(2, -1)
    return np.linalg.solve(causes @ causes.T, causes @ (b[2:] - b[1]).ravel()).tolist()


# %% other offsets
def offsets_and_decay(W, g_W, g_c, eta, alpha):
    def along(x):
        return np.einsum("tij,tj->i", x, g_c[1:]) / (g_c[1:] ** 2).sum()

    pull = (W[2:] - (1 + alpha) * W[1:-1] + alpha * W[:-2]) / eta - g_W[1:]
    across = W[1:-1] - along(W[1:-1])[:, None] * g_c[1:, None]  # no offset can move the weights this way
    decay = -np.vdot(across, pull) / np.vdot(across, across)
    return [list(-along(pull + decay * W[1:-1])), float(decay)]


# %% other diagnose
def diagnose(run):
    found, f, B = set(), run.data.mean(axis=0), run.batch.shape[1]
    if ((run.batch.mean(axis=1) - f) ** 2).mean() > 3 * (f * (1 - f)).mean() / B:
        found.add("sorted")
    against = (1 - 2 * run.remade) * (run.b[:-1, None] + np.einsum("trj,tij->tri", run.h, run.W[:-1], optimize=True))
    if np.logaddexp(0, 2 * against).sum() < np.logaddexp(0, against).sum():
        found.add("cold")

    def replay(summed, growth, offsets, biases):
        """How far a program with these faults would miss the recorder, in the second update."""
        mu, times, decay = abs(offsets - f), B**summed, run.decay * (-1) ** growth
        G = times * (run.g_W[1] - np.outer(mu, run.g_c[1])) - decay * run.W[1]
        c = run.c[:3] + (1 - biases) * mu @ run.W[:3]
        moves = [(run.W, G), (c, times * run.g_c[1])]
        return sum(abs(x[2] - x[1] - run.eta * g - run.alpha * (x[1] - x[0])).sum() for x, g in moves)

    best = min(np.ndindex(2, 2, 2, 2), key=lambda faults: replay(*faults))
    return found | {fault for fault, present in zip(FAULTS[2:], best, strict=True) if present}


# %% mistake hand: pairs each step with the gradient before its own
steps = np.diff(scrap_b)
scrap_eta, scrap_alpha = np.linalg.solve(np.transpose([scrap_g[:-1], steps[:-1]]), steps[1:])


# %% mistake lumpiness: measures from the mean of the batches
def lumpiness(batches, data):
    return batches.shape[1] * batches.mean(axis=1).var(axis=0).sum() / data.var(axis=0).sum()


# %% mistake lumpiness: averages each pixel's ratio
def lumpiness(batches, data):
    scatter = ((batches.mean(axis=1) - data.mean(axis=0)) ** 2).mean(axis=0)
    return batches.shape[1] * np.nanmean(scatter / data.var(axis=0))


# %% mistake coldness: fits the chances by least squares
def coldness(I, drawn):
    from scipy.optimize import least_squares

    return least_squares(lambda beta: (sigmoid(beta * I) - drawn).ravel(), 0.5, bounds=(0.1, 10)).x[0]


# %% mistake coldness: takes the logarithm of a sure chance
def coldness(I, drawn):
    from scipy.optimize import minimize_scalar

    def cost(beta):
        return -(drawn * np.log(sigmoid(beta * I)) + (1 - drawn) * np.log(1 - sigmoid(beta * I))).sum()

    return minimize_scalar(cost, bounds=(0.1, 10)).x


# %% mistake rate: takes the recorder to start at rest
def rate_and_momentum(b, g_b):
    steps = np.diff(b, axis=0, prepend=b[:1])
    return np.linalg.lstsq(np.transpose([g_b.ravel(), steps[:-1].ravel()]), steps[1:].ravel())[0]


# %% mistake offsets: decays the weights of after the update
def offsets_and_decay(W, g_W, g_c, eta, alpha):
    missing = g_W[1:] - (W[2:] - (1 + alpha) * W[1:-1] + alpha * W[:-2]) / eta
    causes = [np.transpose([g_c[1:].ravel(), W[2:, i].ravel()]) for i in range(W.shape[1])]
    mu, decays = np.transpose([np.linalg.lstsq(x, missing[:, i].ravel())[0] for i, x in enumerate(causes)])
    return mu, decays.mean()


# %% mistake diagnose: calls every run healthy
def diagnose(run):
    return set()


# %% mistake diagnose: takes any unplanned decay for growth
def diagnose(run):
    eta, alpha = rate_and_momentum(run.b, run.g_b)
    mu, decay = offsets_and_decay(run.W, run.g_W, run.g_c, eta, alpha)
    f, inputs = run.data.mean(axis=0), run.b[:-1, None] + run.h @ run.W[:-1].mT
    signs = [lumpiness(run.batch, run.data) > 2.5, coldness(inputs, run.remade) > 1.5, eta > 2 * run.eta]
    signs += [not np.isclose(decay, run.decay), not np.allclose(mu, f)]
    signs += [not np.allclose(rate_and_momentum(run.c + mu @ run.W, run.g_c), [eta, alpha])]
    return {fault for fault, shows in zip(FAULTS, signs, strict=True) if shows}


# %% mistake diagnose: tests the hidden biases with the planned offsets
def diagnose(run):
    eta, alpha = rate_and_momentum(run.b, run.g_b)
    mu, decay = offsets_and_decay(run.W, run.g_W, run.g_c, eta, alpha)
    f, inputs = run.data.mean(axis=0), run.b[:-1, None] + run.h @ run.W[:-1].mT
    signs = [lumpiness(run.batch, run.data) > 2.5, coldness(inputs, run.remade) > 1.5, eta > 2 * run.eta]
    signs += [decay < 0, not np.allclose(mu, f)]
    signs += [not np.allclose(rate_and_momentum(run.c + f @ run.W, run.g_c), [eta, alpha])]
    return {fault for fault, shows in zip(FAULTS, signs, strict=True) if shows}


# %% library coldness
def coldness(I, drawn):
    from sklearn.linear_model import LogisticRegression

    fit = LogisticRegression(C=1e12, fit_intercept=False, tol=1e-10).fit(I.reshape(-1, 1), drawn.ravel())
    return fit.coef_.item()


# %% library rate
def rate_and_momentum(b, g_b):
    from sklearn.linear_model import LinearRegression

    steps = np.diff(b, axis=0)
    causes = np.transpose([g_b[1:].ravel(), steps[:-1].ravel()])
    return LinearRegression(fit_intercept=False).fit(causes, steps[1:].ravel()).coef_
