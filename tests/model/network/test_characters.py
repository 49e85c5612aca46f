import numpy as np
import pytest
import torch

from model.inputs.features import Forms
from model.inputs.words import MARGIN, spell
from model.network.characters import CharacterConvolution
from model.network.papers import CharacterLstm

WORDS = ["of", "a", "carcinoma", "BRCA1", "β", "on", "pneumonoultramicroscopicsilicovolcanoconiosis", "colon"]


def forms_of(words):
    return Forms(*spell(words), np.zeros((len(words), 0), dtype=np.int64))


def by_torch(encoder, word):
    form = forms_of([word])
    letters = encoder.embedding(torch.as_tensor(form.characters[0, MARGIN : MARGIN + form.lengths[0]]))
    left, right = encoder.directions
    return torch.cat([left(letters)[0][-1], right(letters.flip(0))[0][-1]])


@pytest.mark.parametrize("words", [WORDS, ["carcinoma"], ["a", "b"]])
@pytest.mark.slow
def test_the_character_bilstm_has_the_values_and_gradients_of_torchs_lstms(words):
    torch.manual_seed(0)
    encoder = CharacterLstm(6, 5)
    ours, theirs = encoder(forms_of(words)), torch.stack([by_torch(encoder, word) for word in words])
    torch.testing.assert_close(ours, theirs)
    outer = torch.randn_like(ours)
    torch.testing.assert_close(
        *(
            torch.autograd.grad(vectors, list(encoder.parameters()), outer, materialize_grads=True)
            for vectors in (ours, theirs)
        )
    )


@pytest.mark.parametrize("kind", [CharacterConvolution, CharacterLstm])
def test_a_words_vector_does_not_depend_on_its_batch(kind):
    torch.manual_seed(0)
    encoder = kind(6, 5)
    torch.testing.assert_close(encoder(forms_of(WORDS)), torch.cat([encoder(forms_of([w])) for w in WORDS]))
