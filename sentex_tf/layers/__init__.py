"""Keras layers. Each takes an explicit `padding_mask`, true at real positions, which come first."""

from sentex_tf.layers.attention_pooling import AttentionPooling
from sentex_tf.layers.bilstm import BiLSTM
from sentex_tf.layers.context_attention import ContextAttention
from sentex_tf.layers.crf import CRF
from sentex_tf.layers.gather_sequences import GatherSequences
from sentex_tf.layers.join_context import JoinContext
from sentex_tf.layers.low_rank_adapter import LowRankAdapter
from sentex_tf.layers.masked_mean import MaskedMean
from sentex_tf.layers.phrase_evidence import PhraseEvidence

__all__ = [
    "CRF",
    "AttentionPooling",
    "BiLSTM",
    "ContextAttention",
    "GatherSequences",
    "JoinContext",
    "LowRankAdapter",
    "MaskedMean",
    "PhraseEvidence",
]
