"""transformers is the oracle for what a model folder means."""

import json
import shutil

import pytest
import torch
import transformers

from tests.support.program import TATOEBA, read_lines, report, translate, write_lines

SOURCES = read_lines(TATOEBA / "test.it")[:100]
TARGETS = read_lines(TATOEBA / "test.en")[:100]
AWKWARD = ["Caffè  e\ttè: 3€ 🙂", "<unk> e </s> e <pad>", "日本語", "ﬁne ½"]


def open_folder(folder):
    network, found = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        folder, output_loading_info=True
    )
    assert not any(found.values())  # nothing missing, unexpected or misshapen
    return transformers.AutoTokenizer.from_pretrained(folder), network.eval()


@torch.no_grad()
def their_scores(folder, sources, targets):
    tokenizer, network = open_folder(folder)
    batch = tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
    chosen = network(**batch).logits.log_softmax(-1).gather(-1, batch["labels"][..., None])[..., 0]
    return (chosen * (batch["labels"] != tokenizer.pad_token_id)).sum(1).tolist()


def our_scores(folder, sources, targets, scratch):
    source, target = write_lines(scratch / "src", sources), write_lines(scratch / "tgt", targets)
    return report("score", folder, "--src", source, "--tgt", target)["scores"]


def their_translations(folder, sources, **settings):
    tokenizer, network = open_folder(folder)
    ids = network.generate(**tokenizer(sources, padding=True, return_tensors="pt"), **settings)
    return tokenizer.batch_decode(ids, skip_special_tokens=True)


def test_scores_agree(model, tmp_path):
    sources, targets = SOURCES + AWKWARD, TARGETS + AWKWARD
    expected = their_scores(model, sources, targets)
    assert our_scores(model, sources, targets, tmp_path) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("--beam 4", {"num_beams": 4}),
        ("--beam 1", {"num_beams": 1}),
        ("--beam 3 --length-penalty 0.3", {"num_beams": 3, "length_penalty": 0.3}),
        ("--max-length 6", {"max_length": 6}),
    ],
)
def test_translations_agree(model, flags, settings):
    ours = translate(model, SOURCES, "--raw", "--precision", "f32", *flags.split())
    theirs = their_translations(model, SOURCES, **settings)
    assert len(set(ours)) > 50
    assert sum(a == b for a, b in zip(ours, theirs, strict=True)) >= 99


def test_nbest_lists_agree(model):
    ours = translate(model, SOURCES[:20], "--raw", "--precision", "f32", "--nbest", 3)
    assert ours == their_translations(model, SOURCES[:20], num_return_sequences=3)


@pytest.mark.parametrize("activation", ["relu", "swish", "gelu"])
def test_post_norm_scores_agree(model, tmp_path, activation):
    folder = shutil.copytree(model, tmp_path / "marian")
    settings = json.loads((folder / "config.json").read_text())
    del settings["model_type"], settings["architectures"]
    settings |= {"activation_function": activation, "decoder_layers": 1, "init_std": 0.2}
    torch.manual_seed(1)
    network = transformers.MarianMTModel(transformers.MarianConfig(**settings))
    torch.nn.init.normal_(network.final_logits_bias)
    network.save_pretrained(folder)

    expected = their_scores(folder, SOURCES, TARGETS)
    assert our_scores(folder, SOURCES, TARGETS, tmp_path) == pytest.approx(expected, abs=1e-3)


def test_a_folder_saved_again_by_transformers_translates_the_same(model, tmp_path):
    for part in open_folder(model):
        part.save_pretrained(tmp_path)
    assert translate(tmp_path, SOURCES) == translate(model, SOURCES)
