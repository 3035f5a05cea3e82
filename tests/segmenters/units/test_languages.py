"""Abbreviations and ordinals beyond English. A "¦" marks each expected cut."""

import pytest

from rtseg_segmenters.units import sentences

CASES = [
    "Der Rabatt gilt z. B. ab dem 1. Januar und beträgt 10 %. "
    "¦Ein Heft kostet 2,40 €, d. h. drei kosten 7,20 €.",
    "Im 19. Jahrhundert gab es u. a. Kohle bzw. Stahl, vgl. Abb. 3. ¦Das ist ca. 5 Jahre her.",
    "Am 3. Tag ist der 2. Fall dran, z.B. Montag. ¦Es bleibt die 7. ¦Also ist die Summe 1. ¦Gut.",
    "Wir zählen Äpfel, Birnen usw. und wiegen sie. ¦Es gibt Obst usw. ¦Dann essen wir.",
    "Das kostet 5 Mio. Euro, nicht 6 Mio. ¦Das ist gut.",
    "Er kam am 1. April und starb 44 v. Chr. in Rom.",
    "M. Roy et Mme. Roy sont là, p. ex. Lundi, c.-à-d. env. 5 jours. ¦Voir le chap. 3 pour cela.",
    "La Sra. Gómez vive en EE. UU. desde 1990, p. ej. Texas. ¦Véase la pág. 3 del libro.",
    "Il sig. Rossi e il dott. Bianchi sono qui, ad es. Lunedì. ¦Vedi pag. 4 ecc. e poi basta.",
    "O Sr. Silva mora na Av. Paulista, aprox. 3 km daqui. ¦Não é longe.",
    "Dat is bijv. Utrecht, d.w.z. een stad, o.a. Gouda. ¦Zie blz. 4 voor meer.",
    "Это т. е. пример, см. рис. 3. ¦В 1990 г. было 5 тыс. книг и т. д. ¦Длина равна 5 см. ¦Всё.",
    "Он живёт в г. Москве. ¦А. С. Пушкин дал это им. ¦Потом ушёл.",
    "To jest np. Kraków, tzn. miasto, m.in. Wawel. ¦W 3. kroku jest ok. 5 zł, tj. mało.",
    # English keeps its sentences.
    "The sum is 1. ¦Now add 2. ¦April has 30. ¦May has 31.",
    "I am 30. ¦Bob is older. ¦Roll die 2. ¦Then stop.",
    "Import it as np. ¦Open the env. ¦Use abs. ¦Done.",
    "It is von Neumann's env. ¦Na is in the EM env. ¦Done.",
]


@pytest.mark.parametrize("case", CASES)
def test_sentences(case):
    pieces = case.split("¦")
    text = "".join(pieces)
    assert [text[start:end] for start, end in sentences(text)] == pieces
