"""Masks that cancel in the sum over all parties, and hide each party's counts until then.

Every two parties agree on a fresh key. One adds that key's stream to its counts, modulo 2**32, and
the other subtracts it. Whoever receives a party's words knows only the stream that the two of them
share. Every other stream is a one-time pad to it, so it learns nothing but the sum.
"""

import numpy as np
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, algorithms, modes
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from numpy.typing import NDArray

WORD = np.dtype("<u4")
KEY_BYTES = 32

Words = NDArray[np.uint32]


class Masks:
    """One party's side of one run. No part of a stream is used twice."""

    def __init__(self, me: int) -> None:
        self._me, self._secret = me, X25519PrivateKey.generate()
        self._streams: dict[int, CipherContext] = {}
        self.public_key = self._secret.public_key().public_bytes_raw()

    def agree(self, party: int, public_key: bytes) -> None:
        """Raises ValueError for a key that would give no secret."""
        shared = self._secret.exchange(X25519PublicKey.from_public_bytes(public_key))
        keys = {self._me: self.public_key, party: public_key}
        purpose = b"weka-ppdm tree masks" + keys[min(keys)] + keys[max(keys)]
        key = HKDF(SHA256(), KEY_BYTES, salt=None, info=purpose).derive(shared)
        self._streams[party] = Cipher(algorithms.AES(key), modes.CTR(bytes(16))).encryptor()

    def hide(self, words: Words) -> None:
        """In place. Every party must call it with the same sizes, in the same order."""
        for party, stream in self._streams.items():
            mask = np.frombuffer(stream.update(bytes(words.nbytes)), WORD)
            (np.add if self._me < party else np.subtract)(words, mask, out=words)
