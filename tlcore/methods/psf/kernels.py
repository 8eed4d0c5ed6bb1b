"""Eqs. 14-18 and 20 for one subset, with no words x documents product.

Documents enter only through `totals` = (X·G)ᵀ and GᵀG, and a block of concepts only through its
`profile` = (F·H)ᵀ. Both are classes x words, and F is concepts x words, so every inner loop runs
along the words and vectorises. The public kernels take these in tiles; the private ones take one tile.
"""

import numpy as np

from tlcore.methods.shared.compiled import kernel

FLOOR = np.float32(1e-12)  # keeps factors clear of subnormal numbers, which are many times slower
CEILING = np.float32(1e6)  # keeps their products finite when too high an exponent throws them about
TINY = np.float32(1e-30)
ZERO = np.float32(0)

Blocks = tuple[np.ndarray, np.ndarray, np.ndarray]  # identical, alike in the sources, alike in the target
Sides = tuple[np.ndarray, np.ndarray]  # of the sources, of the target


@kernel
def update_subset(
    F: Blocks, scales: Blocks, H: np.ndarray, profiles: Blocks, totals: Sides, grams: Sides, exponent: float
) -> None:
    """Update F, H and the target's profile in place, each from the newest values.

    A concept is its row of F times its scale. The update multiplies the old scales in, and leaves
    those under which each concept sums to 1 (constraint 6), which saves a pass over F.
    """
    H1 = H[: len(scales[0])]
    H2 = H[len(scales[0]) :]
    sums1 = np.zeros((2, *H1.shape), np.float32)
    sums2 = np.zeros((2, *H2.shape), np.float32)
    masses = np.zeros_like(scales[0]), np.zeros_like(scales[1]), np.zeros_like(scales[2])
    both = np.empty_like(totals[0][0])
    fitted = np.empty_like(totals[0][0])
    spare = np.empty((2, both.shape[1]), np.float32)
    tiles = range(len(F[0]))

    for tile in tiles:
        F1 = F[0][tile]
        A = profiles[0][tile]
        _add(both, totals[0][tile], totals[1][tile])
        _fit_both(fitted, A, profiles[1][tile], profiles[2][tile], grams)
        _rescale(F1, scales[0], H1, both, fitted, masses[0], spare, exponent)  # Eq. 14
        _set_profile(A, F1, H1)
        for side in range(2):  # Eqs. 15 and 16
            F2 = F[1 + side][tile]
            B = profiles[1 + side][tile]
            _fit(fitted, A, B, grams[side])
            _rescale(F2, scales[1 + side], H2, totals[side][tile], fitted, masses[1 + side], spare, exponent)
            _set_profile(B, F2, H2)
        _fit_both(fitted, A, profiles[1][tile], profiles[2][tile], grams)
        _project(sums1, F1, both, fitted)
    _rescale_h(H1, sums1, exponent)  # Eq. 17

    for tile in tiles:
        _set_profile(profiles[0][tile], F[0][tile], H1)
        for side in range(2):
            _fit(fitted, profiles[0][tile], profiles[1 + side][tile], grams[side])
            _project(sums2, F[1 + side][tile], totals[side][tile], fitted)
    _rescale_h(H2, sums2, exponent)  # Eq. 18

    for tile in tiles:
        _set_profile(profiles[2][tile], F[2][tile], H2)
    for block in range(3):
        for j in range(len(scales[block])):
            scales[block][j] = 1 / masses[block][j]


@kernel
def set_profiles(F: Blocks, scales: Blocks, H: np.ndarray, profiles: Blocks) -> None:
    for block in (2, 1, 0):  # what an update read last is still in the cache
        scaled = (H[len(scales[0]) :] if block else H[: len(scales[0])]).copy()
        for j, c in np.ndindex(scaled.shape):
            scaled[j, c] *= scales[block][j]
        for tile in range(len(F[block])):
            _set_profile(profiles[block][tile], F[block][tile], scaled)


@kernel
def normalize_rows(F: Blocks, scales: Blocks, H: np.ndarray, profiles: Blocks, n_words: int) -> None:
    """Eq. 20, in the pass that sets the profiles.

    Once each row of H sums to 1, a word's profile has the same sum as its concepts, in far fewer terms.
    """
    for j in range(len(H)):
        mass = ZERO
        for c in range(H.shape[1]):
            mass += H[j, c]
        for c in range(H.shape[1]):
            H[j, c] /= mass
    width = F[0].shape[2]
    inverses = np.empty(width, np.float32)
    for block in (2, 1, 0):
        own = H[len(scales[0]) :] if block else H[: len(scales[0])]
        for j in range(len(own)):
            scales[block][j] = 1
        for tile in range(len(F[block])):
            concepts = F[block][tile]
            profile = profiles[block][tile]
            _set_profile(profile, concepts, own)
            for w in range(width):
                inverses[w] = TINY
            for c in range(len(profile)):
                for w in range(width):
                    inverses[w] += profile[c, w]
            for w in range(width):  # what fills up the last tile is no word
                inverses[w] = np.float32(tile * width + w < n_words) / inverses[w]
            _scale_words(profile, inverses)
            _scale_words(concepts, inverses)


@kernel
def rescaled_errors_less_norms(profiles: Blocks, totals: Sides, grams: Sides) -> np.ndarray:
    """‖X - F·H·Gᵀ‖² - ‖X‖² of each side (columns): as it is, and with each word at its best scale (rows).

    At the scale s, a word adds s²·square - 2·s·overlap, which is least at s = overlap / square.
    """
    errors = np.zeros((2, 2))
    fitted = np.empty_like(profiles[0][0])
    overlaps = np.empty_like(fitted[:2])
    squares = np.empty_like(fitted[:2])
    for tile in range(len(profiles[0])):
        _clear(overlaps)
        _clear(squares)
        for side in range(2):
            A = profiles[0][tile]
            B = profiles[1 + side][tile]
            observed = totals[side][tile]
            _fit(fitted, A, B, grams[side])
            for c in range(len(A)):
                for w in range(A.shape[1]):
                    overlaps[side, w] += (A[c, w] + B[c, w]) * observed[c, w]
                    squares[side, w] += (A[c, w] + B[c, w]) * fitted[c, w]
        for side in range(2):
            plain = rescaled = 0.0
            for w in range(fitted.shape[1]):
                overlap = overlaps[side, w]
                square = squares[side, w]
                best = (overlaps[0, w] + overlaps[1, w]) / (squares[0, w] + squares[1, w] + TINY)
                plain += square - overlap - overlap
                rescaled += best * (best * square - overlap - overlap)
            errors[0, side] += plain
            errors[1, side] += rescaled
    return errors


@kernel
def error_less_norm(A: np.ndarray, B: np.ndarray, totals: np.ndarray, gram: np.ndarray) -> float:
    """‖X - F·H·Gᵀ‖² - ‖X‖², from the traces of Eq. 7. Summed in float64: a whole fit moves it by 1%."""
    error = 0.0
    fitted = np.empty_like(A[0])
    for tile in range(len(A)):
        _fit(fitted, A[tile], B[tile], gram)
        for c in range(len(fitted)):
            for w in range(fitted.shape[1]):
                profile = np.float64(A[tile, c, w] + B[tile, c, w])
                error += profile * (np.float64(fitted[c, w]) - 2.0 * totals[tile, c, w])
    return error


@kernel
def _add(out: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    for c in range(len(out)):
        for w in range(out.shape[1]):
            out[c, w] = first[c, w] + second[c, w]


@kernel
def _scale_words(rows: np.ndarray, factors: np.ndarray) -> None:
    for row in range(len(rows)):
        for w in range(rows.shape[1]):
            rows[row, w] *= factors[w]


@kernel
def _set_profile(profile: np.ndarray, F: np.ndarray, H: np.ndarray) -> None:
    """profile = (F·H)ᵀ. Taking four concepts a pass saves most of the memory traffic."""
    _clear(profile)
    in_fours = len(F) - len(F) % 4
    for j in range(0, in_fours, 4):
        for c in range(len(profile)):
            h0 = H[j, c]
            h1 = H[j + 1, c]
            h2 = H[j + 2, c]
            h3 = H[j + 3, c]
            for w in range(F.shape[1]):
                profile[c, w] += h0 * F[j, w] + h1 * F[j + 1, w] + h2 * F[j + 2, w] + h3 * F[j + 3, w]
    for j in range(in_fours, len(F)):
        for c in range(len(profile)):
            h = H[j, c]
            for w in range(F.shape[1]):
                profile[c, w] += h * F[j, w]


@kernel
def _fit(fitted: np.ndarray, A: np.ndarray, B: np.ndarray, gram: np.ndarray) -> None:
    """The model's counterpart of one side's `totals`: (F·H·GᵀG)ᵀ."""
    _clear(fitted)
    _add_fit(fitted, A, B, gram)


@kernel
def _fit_both(fitted: np.ndarray, A: np.ndarray, Bs: np.ndarray, Bt: np.ndarray, grams: Sides) -> None:
    _fit(fitted, A, Bs, grams[0])
    _add_fit(fitted, A, Bt, grams[1])


@kernel
def _add_fit(fitted: np.ndarray, A: np.ndarray, B: np.ndarray, gram: np.ndarray) -> None:
    for c in range(len(A)):
        for other in range(len(A)):
            weight = gram[c, other]
            if weight != 0:  # a source's gram is diagonal
                for w in range(A.shape[1]):
                    fitted[c, w] += weight * (A[other, w] + B[other, w])


@kernel
def _rescale(
    F: np.ndarray,
    scales: np.ndarray,
    H: np.ndarray,
    totals: np.ndarray,
    fitted: np.ndarray,
    masses: np.ndarray,
    spare: np.ndarray,
    exponent: float,
) -> None:
    """F *= (H·totals / H·fitted)^exponent. The first two classes, often all, share a pass with the update."""
    n_words = F.shape[1]
    for j in range(len(F)):
        if j == 0 or len(totals) > 2 or exponent != 0.5:
            _clear(spare)
        for c in range(2, len(totals)):
            h = H[j, c]
            for w in range(n_words):
                spare[0, w] += h * totals[c, w]
                spare[1, w] += h * fitted[c, w]
        h0 = H[j, 0]
        h1 = H[j, 1]
        scale = scales[j]
        mass = ZERO
        if exponent == 0.5:  # the paper's, in a single pass
            for w in range(n_words):
                value = max(scale * F[j, w] * np.sqrt(_ratio(spare, totals, fitted, h0, h1, w)), FLOOR)
                F[j, w] = value
                mass += value
        else:
            for w in range(n_words):
                spare[0, w] = _ratio(spare, totals, fitted, h0, h1, w)
            if exponent != 1:  # a general power does not vectorise
                for w in range(n_words):
                    spare[0, w] **= exponent
            for w in range(n_words):
                value = min(max(scale * F[j, w] * spare[0, w], FLOOR), CEILING)
                F[j, w] = value
                mass += value
        masses[j] += mass


@kernel
def _ratio(spare: np.ndarray, totals: np.ndarray, fitted: np.ndarray, h0: float, h1: float, w: int) -> float:
    up = spare[0, w] + h0 * totals[0, w] + h1 * totals[1, w]
    return up / (spare[1, w] + h0 * fitted[0, w] + h1 * fitted[1, w] + TINY)


@kernel
def _project(sums: np.ndarray, F: np.ndarray, totals: np.ndarray, fitted: np.ndarray) -> None:
    """Adds to the numerator F·totalsᵀ and the denominator F·fittedᵀ of an update of H."""
    for j in range(len(F)):
        for c in range(len(totals)):
            up = down = ZERO
            for w in range(F.shape[1]):
                up += F[j, w] * totals[c, w]
                down += F[j, w] * fitted[c, w]
            sums[0, j, c] += up
            sums[1, j, c] += down


@kernel
def _rescale_h(H: np.ndarray, sums: np.ndarray, exponent: float) -> None:
    for j in range(len(H)):
        for c in range(H.shape[1]):
            ratio = sums[0, j, c] / (sums[1, j, c] + TINY)
            factor = np.sqrt(ratio) if exponent == 0.5 else ratio**exponent
            H[j, c] = min(max(H[j, c] * factor, FLOOR), CEILING)


@kernel
def _clear(rows: np.ndarray) -> None:
    for row in range(len(rows)):
        for w in range(rows.shape[1]):
            rows[row, w] = 0
