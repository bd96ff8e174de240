"""What transformers makes of a model folder, and Marian folders for it to make."""

import io
import json

import sentencepiece
import torch
import transformers

from tests.support.program import TATOEBA, read_lines, report, write_lines


def open_folder(folder):
    network, found = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        folder, output_loading_info=True, dtype=torch.float32
    )
    assert not any(found.values())  # nothing missing, unexpected or misshapen
    return transformers.AutoTokenizer.from_pretrained(folder), network.eval()


@torch.no_grad()
def their_scores(folder, sources, targets):
    tokenizer, network = open_folder(folder)
    batch = tokenizer(sources, padding=True, return_tensors="pt")
    labels = tokenizer(text_target=targets, padding=True, return_tensors="pt")
    ids = labels["input_ids"]
    logits = network(
        **batch, decoder_input_ids=network.prepare_decoder_input_ids_from_labels(ids)
    ).logits
    chosen = logits.double().log_softmax(-1).gather(-1, ids[..., None])[..., 0]
    return (chosen * labels["attention_mask"]).sum(1).tolist()


def our_scores(folder, sources, targets, scratch, *flags):
    source, target = write_lines(scratch / "src", sources), write_lines(scratch / "tgt", targets)
    return report("score", folder, "--src", source, "--tgt", target, *flags)["scores"]


def their_translations(folder, sources, **settings):
    tokenizer, network = open_folder(folder)
    ids = network.generate(**tokenizer(sources, padding=True, return_tensors="pt"), **settings)
    return tokenizer.batch_decode(ids, skip_special_tokens=True)


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def learn_pieces(path, corpus, size):
    """As OPUS-MT's are: unigram, normalising, and with no bytes to fall back on."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(read_lines(TATOEBA / corpus)[:1500]),
        model_writer=model,
        vocab_size=size,
        minloglevel=2,
    )
    path.write_bytes(model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [processor.id_to_piece(i) for i in range(3, size)]


def write_tokenizer(folder, languages=(), separate=False):
    """Returns the settings that config.json needs for it."""
    source = learn_pieces(folder / "source.spm", "train.it", 300) + list(languages)
    target = learn_pieces(folder / "target.spm", "train.en", 250)
    sizes = []
    for name, pieces in (
        {"vocab": source, "target_vocab": target}.items()
        if separate
        else [("vocab", source + target)]
    ):
        ordered = ["</s>", "<unk>", *sorted(set(pieces))]
        ordered.insert(2 if separate else len(ordered), "<pad>")
        (folder / f"{name}.json").write_text(json.dumps({p: i for i, p in enumerate(ordered)}))
        sizes.append(len(ordered))
    settings = {"tokenizer_class": "MarianTokenizer", "separate_vocabs": separate}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    pad = ordered.index("<pad>")
    return {
        "vocab_size": sizes[0],
        "decoder_vocab_size": sizes[-1],
        "share_encoder_decoder_embeddings": not separate,
        "pad_token_id": pad,
        "decoder_start_token_id": pad,
    }


def write_marian(folder, container="safetensors", dtype=torch.float32, **settings):
    """Random weights, large enough to give each source its own translation."""
    shape = {
        "d_model": 32,
        "activation_function": "swish",
        "scale_embedding": True,
        "max_position_embeddings": 256,
    }
    for side in ("encoder", "decoder"):
        shape |= {f"{side}_layers": 2, f"{side}_attention_heads": 4, f"{side}_ffn_dim": 48}
    torch.manual_seed(1)
    config = transformers.MarianConfig(**shape | settings, init_std=0.3)
    network = transformers.MarianMTModel(config)
    for name, tensor in network.state_dict().items():
        if "bias" in name or "norm" in name:
            tensor += 0.1 * torch.randn_like(tensor)
    network.final_logits_bias[0, config.eos_token_id] += 3
    network.generation_config.update(
        num_beams=4, max_length=14, bad_words_ids=[[config.pad_token_id]]
    )
    network.to(dtype).save_pretrained(folder)
    if container != "safetensors":
        (folder / "model.safetensors").unlink()
        torch.save(
            network.state_dict(),
            folder / "pytorch_model.bin",
            _use_new_zipfile_serialization=container == "zip",
        )
    return folder


def marian(folder, *args, languages=(), separate=False, **settings):
    folder.mkdir(parents=True)
    return write_marian(folder, *args, **write_tokenizer(folder, languages, separate) | settings)
