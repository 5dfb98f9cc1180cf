"""A column of numbers or addresses -> a code for each row, in a fraction of the time that Arrow takes."""

import numpy as np

from trees.counting.kernels.compiler import Ints, OutInts, OutShorts, entry


@entry
def code_words(words: Ints, table: OutShorts, known: OutInts, firsts: OutInts, codes: OutShorts) -> int:
    """Numbers values of eight bytes as they first appear, and gives how many there are; 0 if too many.

    `known` and `firsts` get each code's value and first row. `table` is -1 throughout and a power of two
    long, and gets the codes.
    """
    n_codes, mask = 0, np.uint64(len(table) - 1)
    for row in range(len(words)):
        word = words[row]
        key = np.uint64(word ^ word >> 32)  # a round float's bits are all in the upper half
        slot = key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40) & mask
        while table[slot] >= 0 and known[np.uint64(table[slot])] != word:
            slot = slot + np.uint64(1) & mask
        if table[slot] < 0:
            if n_codes == len(firsts):
                return 0
            table[slot], known[n_codes], firsts[n_codes] = n_codes, word, row
            n_codes += 1
        codes[row] = table[slot]
    return n_codes
