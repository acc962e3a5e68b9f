from client import ask, plan


def test_greets():
    assert ask("Greet me in French") == "Bonjour, ça va ?"


def test_reads_the_plan():
    assert plan() == "plus"
