"""The same values, laid out in memory as users' arrays are."""

import numpy as np
from hypothesis import strategies as st

layouts = st.sampled_from(
    [
        lambda x: x,
        np.asfortranarray,
        lambda x: np.flip(np.flip(x).copy()),
        lambda x: np.stack([x, x], axis=-1)[..., 0],
        lambda x: x.astype(x.dtype.newbyteorder()),
        lambda x: np.rec.fromarrays([np.zeros(x.shape, "u1"), x]).f1.view(np.ndarray),  # unaligned
    ]
)
