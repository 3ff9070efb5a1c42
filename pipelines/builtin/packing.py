"""Spares a BERT-like model the work on tokens whose output nobody reads. Its layers stay the library's."""

from itertools import accumulate
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import flash_attention_mask
from transformers.modeling_outputs import BaseModelOutputWithPastAndCrossAttentions as EncoderOutput

from pipelines.builtin.linear import use_onednn

_BERT_LIKE = {"bert", "roberta", "xlm-roberta"}
_PACKED = "avs_packed"


def pack(model: Any, *, first_token_only: bool) -> None:
    """Other kinds of model stay as they are."""
    if model.config.model_type not in _BERT_LIKE or model.config.is_decoder:
        return
    layers = model.base_model.encoder.layer
    use_onednn(layers, gelu=model.config.hidden_act == "gelu")
    model.set_attn_implementation(_PACKED)
    model.base_model.encoder = _PackedEncoder(layers, first_token_only)


class _PackedEncoder(torch.nn.Module):
    """Runs a padded batch as one row of its real tokens."""

    def __init__(self, layers: Any, first_token_only: bool) -> None:
        super().__init__()
        self.layer = layers
        self.first_token_only = first_token_only

    def forward(self, padded: Any, attention_mask: Any, **_: object) -> EncoderOutput:
        real = torch.ones(padded.shape[:2], dtype=torch.bool) if attention_mask is None else attention_mask
        lengths = real.sum(dim=1).tolist()
        states = padded[real][None]
        *inner, last = self.layer
        for layer in inner:
            states = layer(states, lengths=lengths)
        if not self.first_token_only:
            padded[real] = last(states, lengths=lengths)[0]
            return EncoderOutput(last_hidden_state=padded)
        # The last layer needs the other tokens only as keys and values.
        firsts = [0, *accumulate(lengths[:-1])]
        attended = last.attention.self(states, lengths=lengths, first_token_only=True)[0]
        states = last.feed_forward_chunk(last.attention.output(attended[:, firsts], states[:, firsts]))
        return EncoderOutput(last_hidden_state=states.transpose(0, 1))


def _attend(
    module: object,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    scaling: float,
    lengths: list[int],
    first_token_only: bool = False,
    **_: object,
) -> tuple[torch.Tensor, None]:
    """Each text of the row attends to itself alone."""
    texts = zip(*(each.split(lengths, dim=2) for each in (query, key, value)), strict=True)
    attended = [
        scaled_dot_product_attention(q[:, :, :1] if first_token_only else q, k, v, scale=scaling)
        .expand_as(q)
        .transpose(1, 2)
        for q, k, v in texts
    ]
    return torch.cat(attended, dim=1), None


AttentionInterface.register(_PACKED, _attend)
# This hands the encoder the padding as it is, a row for each text, or None where there is none.
AttentionMaskInterface.register(_PACKED, flash_attention_mask)
