# ruff: noqa: F811, F821
"""Other answers to assignment 4. Each section stands in for one part's cell: see sitting.py."""

# %% other hand
cold_coiled, hot_coiled = (weight / (weight + open_states) for weight in (cold_weight, hot_weight))
hand_rate = round(1 - (cold_coiled - hot_coiled), 3)


# %% other sweep
def sweep(x, energy, betas, rng):
    noise, rungs = np.random.default_rng(), []
    for states, beta in zip(x.swapaxes(0, 1), betas, strict=True):
        for link in np.eye(x.shape[2], dtype=int):
            turns = beta * (energy(states ^ link) - energy(states)) < noise.logistic(size=len(x))
            states = states ^ np.outer(turns, link)
        rungs.append(states)
    return np.stack(rungs, axis=1)


# %% other swaps
def swaps(E, betas, rng):
    source = np.indices(E.shape)[1]
    for first in (0, 1):
        gains = np.diff(betas) * np.diff(np.take_along_axis(E, source, axis=1))
        taken = (gains > -rng.exponential(size=gains.shape)) & (np.arange(len(betas) - 1) % 2 == first)
        steps = np.diff(1 * taken, prepend=0, append=0)
        source = np.take_along_axis(source, np.arange(len(betas)) + steps, axis=1)
    return source


# %% other rate
def swap_rate(levels, log_counts, cold, hot):
    def group_chances(beta):
        logs = log_counts - beta * levels
        return np.exp(logs - np.logaddexp.reduce(logs))

    # Detailed balance: as many swaps raise the cold rung's energy as lower it, and those are all accepted.
    on_hot = group_chances(hot)
    return sum(p * on_hot @ (1 + np.sign(E - levels)) for E, p in zip(levels, group_chances(cold), strict=True))


# %% other design
def design(rate, target, beta=1):
    if rate(beta, 0) >= target:
        return [beta, 0]
    low, high = 0, beta
    while abs(miss := rate(beta, middle := (low + high) / 2) - target) > 0.001:
        low, high = (low, middle) if miss > 0 else (middle, high)
    return [beta, *design(rate, target, middle)]


# %% other trips
def trips(who, valley):
    news = []
    for walker in who[0]:
        home, visits = np.flatnonzero(who[:, 0] == walker), np.cumsum(who[:, -1] == walker)
        news.extend(np.diff(valley[home])[np.diff(visits[home]) > 0])
    return [len(news), np.count_nonzero(news)]


# %% mistake hand: refuses every offer that would raise the cold rung's energy
hand_rate = 1 - cold_weight / (cold_weight + open_states) * open_states / (hot_weight + open_states)


# %% mistake sweep: every link sees the old state
def sweep(x, energy, betas, rng):
    rises = [energy(x | link) - energy(x & ~link) for link in np.eye(x.shape[2], dtype=int)]
    return 1 * (betas[:, None] * np.stack(rises, axis=2) < rng.logistic(size=x.shape))


# %% mistake sweep: the rungs share a coin
def sweep(x, energy, betas, rng):
    for link in np.eye(x.shape[2], dtype=int):
        x = x ^ link * (betas * (energy(x ^ link) - energy(x)) < rng.logistic(size=(len(x), 1)))[..., None]
    return x


# %% mistake sweep: both weights overflow
def sweep(x, energy, betas, rng):
    for link in np.eye(x.shape[2], dtype=int):
        stay, turn = np.exp(-betas * energy(x)), np.exp(-betas * energy(x ^ link))
        x = x ^ link * (rng.random(stay.shape) < turn / (stay + turn))[..., None]
    return x


# %% mistake swaps: leaves the energies behind
def swaps(E, betas, rng):
    source = np.indices(E.shape)[1]
    for r in sorted(range(len(betas) - 1), key=lambda r: r % 2):
        taken = np.log(rng.random(len(E))) < (betas[r] - betas[r + 1]) * (E[:, r] - E[:, r + 1])
        source[taken, r : r + 2] = source[taken, r : r + 2][:, ::-1]
    return source


# %% mistake swaps: takes the ladder to be even
def swaps(E, betas, rng):
    source = np.indices(E.shape)[1]
    for r in sorted(range(len(betas) - 1), key=lambda r: r % 2):
        now = np.take_along_axis(E, source, axis=1)
        taken = np.log(rng.random(len(E))) < (betas[0] - betas[1]) * (now[:, r] - now[:, r + 1])
        source[taken, r : r + 2] = source[taken, r : r + 2][:, ::-1]
    return source


# %% mistake swaps: offers straight up the ladder, in one pass
def swaps(E, betas, rng):
    source = np.indices(E.shape)[1]
    for r in range(len(betas) - 1):
        now = np.take_along_axis(E, source, axis=1)
        taken = np.log(rng.random(len(E))) < (betas[r] - betas[r + 1]) * (now[:, r] - now[:, r + 1])
        source[taken, r : r + 2] = source[taken, r : r + 2][:, ::-1]
    return source


# %% mistake swaps: a ladder's pairs share a coin
def swaps(E, betas, rng):
    source, coin = np.indices(E.shape)[1], np.log(rng.random(len(E)))
    for r in sorted(range(len(betas) - 1), key=lambda r: r % 2):
        now = np.take_along_axis(E, source, axis=1)
        taken = coin < (betas[r] - betas[r + 1]) * (now[:, r] - now[:, r + 1])
        source[taken, r : r + 2] = source[taken, r : r + 2][:, ::-1]
    return source


# %% mistake rate: heats the counts as well as the energies
def swap_rate(levels, log_counts, cold, hot):
    from scipy.special import softmax

    on_cold, on_hot = (softmax(beta * (log_counts - levels)) for beta in (cold, hot))
    return on_cold @ np.exp(np.minimum(0, (cold - hot) * (levels[:, None] - levels))) @ on_hot


# %% mistake rate: takes the overlap of the two rungs
def swap_rate(levels, log_counts, cold, hot):
    from scipy.special import softmax

    return np.minimum(softmax(log_counts - cold * levels), softmax(log_counts - hot * levels)).sum()


# %% mistake design: searches a grid that is too coarse
def design(rate, target):
    betas = [1]
    while betas[-1] > 0:
        betas.append(next(hot for hot in np.arange(1001) / 1000 if rate(betas[-1], hot) >= target - 1e-9))
    return betas


# %% mistake trips: reads the walkers as if they were rungs
def trips(who, valley):
    news = []
    for place in who.T:
        home, visits = np.flatnonzero(place == 0), np.cumsum(place == who.max())
        news.extend(np.diff(valley[home])[np.diff(visits[home]) > 0])
    return len(news), np.count_nonzero(news)


# %% mistake trips: compares with the cold rung's last valley, not the walker's
def trips(who, valley):
    ends = []
    for walker in who[0]:
        home, visits = np.flatnonzero(who[:, 0] == walker), np.cumsum(who[:, -1] == walker)
        ends.extend(home[1:][np.diff(visits[home]) > 0])
    return len(ends), sum(valley[t] != valley[t - 1] for t in ends)


# %% library rate
def swap_rate(levels, log_counts, cold, hot):
    from scipy.special import softmax

    from rbm_lib.markov import total_variation

    pairs = np.outer(softmax(log_counts - cold * levels), softmax(log_counts - hot * levels))
    return 1 - total_variation(pairs.ravel(), pairs.T.ravel())
