"""CityHash64 in its first version, by which CatBoost knows a category's label.

Later versions, which the packages of that name provide, give other hashes. Sums and products
here may grow past 64 bits; they are cut back before anything that looks at the high bits.
"""

from __future__ import annotations

import struct

_MASK = 2**64 - 1
_K0, _K1 = 0xC3A5C85C97CB3127, 0xB492B66FBE98F273
_K2, _K3 = 0x9AE16A3B2F90404F, 0xC949D7C7509E6557
_PAIR_FACTOR = 0x9DDFEA08EB382D69


def city_hash(data: bytes) -> int:
    size = len(data)
    if size <= 16:
        return _hash_short(data) & _MASK
    if size <= 32:
        first, second, before_last, last = _words(data[:16] + data[-16:])
        first, last = first * _K1, last * _K2
        return _hash_pair(
            _rotate(first - second, 43) + _rotate(last, 30) + before_last * _K0,
            first + _rotate(second ^ _K3, 20) - last + size,
        )
    return _hash_medium(data) & _MASK if size <= 64 else _hash_long(data)


def _hash_short(data: bytes) -> int:
    size = len(data)
    if size > 8:
        head, tail = _words(data[:8] + data[-8:])
        return _hash_pair(head, _rotate(tail + size, size)) ^ tail
    if size >= 4:
        head, tail = struct.unpack("<2I", data[:4] + data[-4:])
        return _hash_pair(size + 8 * head, tail)
    if size == 0:
        return _K2
    return _fold((data[0] + 256 * data[size // 2]) * _K2 ^ (size + 4 * data[-1]) * _K3) * _K2


def _hash_medium(data: bytes) -> int:
    def absorb(start: int, second: int, third: int, extra: int) -> tuple[int, int]:
        end = start + second + third
        turns = (start + extra, 52), (start, 37), (start + second, 7), (end, 31)
        return end + extra, sum(_rotate(*turn) for turn in turns)

    head, tail = _words(data[:32]), _words(data[-32:])
    head_sum, head_mix = absorb(head[0] + (len(data) + tail[2]) * _K0, *head[1:])
    tail_sum, tail_mix = absorb(head[2] + tail[0], *tail[1:])
    both = _fold((head_sum + tail_mix) * _K2 + (tail_sum + head_mix) * _K0)
    return _fold(both * _K0 + head_mix) * _K2


def _hash_long(data: bytes) -> int:
    size, tail = len(data), _words(data[-64:])
    y = tail[6] ^ _K1
    v = _hash_block(tail[:4], size, y)
    w = _hash_block(tail[4:], size * _K1, _K0)
    z = (tail[1] ^ _K0) + _fold(v[1]) * _K1
    x = _rotate(z + _words(data[:8])[0], 39) * _K1
    y = _rotate(y, 33) * _K1
    for start in range(0, size - 64, 64):
        words = _words(data[start : start + 64])
        x = _rotate(x + y + v[0] + words[2], 37) * _K1 ^ w[1]
        y = _rotate(y + v[1] + words[6], 42) * _K1 ^ v[0]
        z = _rotate(z ^ w[0], 33)
        v = _hash_block(words[:4], v[1] * _K1, x + w[0])
        w = _hash_block(words[4:], z + w[1], y)
        x, z = z, x
    return _hash_pair(_hash_pair(v[0], w[0]) + _fold(y) * _K1 + z, _hash_pair(v[1], w[1]) + x)


def _hash_block(words: tuple[int, ...], first_seed: int, second_seed: int) -> tuple[int, int]:
    opening = first_seed + words[0]
    middle = opening + words[1] + words[2]
    mixed = _rotate(second_seed + opening + words[3], 21) + _rotate(middle, 44) + opening
    return (middle + words[3]) & _MASK, mixed & _MASK


def _hash_pair(low: int, high: int) -> int:
    return _fold((high ^ _fold((low ^ high) * _PAIR_FACTOR)) * _PAIR_FACTOR) * _PAIR_FACTOR & _MASK


def _words(data: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(data) // 8}Q", data)


def _rotate(word: int, bits: int) -> int:
    word &= _MASK
    return (word >> bits | word << 64 - bits) & _MASK


def _fold(word: int) -> int:
    word &= _MASK
    return word ^ word >> 47
