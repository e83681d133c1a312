"""A better partition from the groups of several: set partitioning, by a beam search.

scipy's `milp` would do it too, but its time cannot be bounded by counting, and it prints.
"""

from heapq import nsmallest

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers

# The partial partitions that are carried on from each row, and the groups that they draw on.
_BEAM, _MOST_GROUPS = 150, 800


def recombined(distances: Floats, partitions: list[Integers]) -> Integers:
    """It loses no more than the first partition. `distances` are squared, between all rows."""
    count = len(distances)
    members = np.vstack([one == np.arange(one.max() + 1)[:, None] for one in partitions])
    packed = np.packbits(members, axis=1)
    _, firsts = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)
    members, known = members[np.sort(firsts)], int(partitions[0].max()) + 1
    regrets = _regrets(distances, members)
    kept = np.union1d(np.arange(known), np.argsort(regrets, kind="stable")[:_MOST_GROUPS])
    members, regrets = members[kept], regrets[kept]

    # A set of rows is a whole number's bits. A partial partition grows at its first free row.
    packed = np.packbits(members[:, _sweeping_order(members)], axis=1, bitorder="little")
    masks = [int.from_bytes(bits.tobytes(), "little") for bits in packed]
    starting: list[list[tuple[int, float, int]]] = [[] for _ in range(count)]
    for group, mask in enumerate(masks):
        starting[_first_free(~mask)].append((mask, float(regrets[group]), group))
    reached: list[dict[int, tuple[float, tuple[int, ...]]]] = [{} for _ in range(count + 1)]
    reached[0][0], safe = (0.0, ()), 0
    for own, groups in zip(reached, starting, strict=False):
        # The first partition's own way is always followed, so that one way reaches the end.
        for covered in {*nsmallest(_BEAM, own, key=own.__getitem__), *own.keys() & {safe}}:
            total, chosen = own[covered]
            for mask, regret, group in groups:
                if not covered & mask:
                    further = reached[_first_free(grown := covered | mask)]
                    if grown not in further or total + regret < further[grown][0]:
                        further[grown] = total + regret, (*chosen, group)
        safe |= sum(mask for mask, _, group in groups if group < known)
    [(_, chosen)] = reached[count].values()
    return np.asarray(members[list(chosen)].argmax(axis=0))


def _first_free(rows: int) -> int:
    return (~rows & (rows + 1)).bit_length() - 1


def _regrets(distances: Floats, members: Booleans) -> Floats:
    """Each group's loss, less its rows' prices in the linear program, so that any two compare."""
    from scipy.optimize import linprog
    from scipy.sparse import csr_array

    groups = csr_array(members.astype(float))
    losses = ((groups @ distances) * members).sum(axis=1) / (2 * members.sum(axis=1))
    losses /= losses.mean() or 1
    relaxed = linprog(losses, A_eq=groups.T, b_eq=np.ones(len(distances)))
    return np.asarray(losses - groups @ relaxed.eqlin.marginals if relaxed.success else losses)


def _sweeping_order(members: Booleans) -> Integers:
    """Of the rows, such that few groups are open at a time."""
    links = members.T.astype(np.float32) @ members  # small whole numbers, so the sums are exact
    order, tied, whole = [], np.zeros(len(links)), links.sum(axis=1)
    for _ in links:
        order.append(row := int(np.argmax((tied + 1) / whole)))
        tied += links[row]
        tied[row] = -np.inf
    return np.array(order)
