from evaluation.comparison.attribution import (
    Change,
    Culprit,
    Harm,
    Move,
    Ranking,
    attribute,
    culprits,
)


def ranking(letters):
    """One letter for each passage's document; the capital one is the evidence."""
    rank = next((n for n, letter in enumerate(letters, 1) if letter.isupper()), None)
    return Ranking(tuple(letters.lower()), rank)


def blame(before, after, changes, *, missing=False, same_pipeline=True):
    move = Move("q", ranking(before), ranking(after), missing)
    [regression] = attribute([move], changes, same_pipeline=same_pipeline)
    cause = regression.cause
    return cause and (cause.document, cause.harm), regression.displaced_by


def test_a_new_document_that_fills_the_top_is_blamed():
    assert blame("Abcde", "nnnnnA", {"n": Change.ADDED}) == (("n", Harm.NEW), ("n",))


def test_a_new_version_that_fills_the_top_is_blamed():
    assert blame("bAcde", "bbbbbA", {"b": Change.REPLACED}) == (("b", Harm.GREW), ("b",))


def test_a_deleted_source_is_blamed_and_not_the_upload_that_took_its_place():
    changes = {"a": Change.REMOVED, "n": Change.ADDED}
    assert blame("Abcde", "nnnnn", changes, missing=True) == (("a", Harm.REMOVED), ())


def test_a_rewritten_source_is_blamed_and_not_the_upload_that_took_its_place():
    changes = {"a": Change.REPLACED, "n": Change.ADDED}
    assert blame("Abcde", "nnnnn", changes, missing=True) == (("a", Harm.REWRITTEN), ())


def test_a_rewritten_source_is_blamed_when_the_evidence_names_only_the_document():
    changes = {"a": Change.REPLACED, "n": Change.ADDED}
    assert blame("Abcde", "bcden", changes) == (("a", Harm.REWRITTEN), ())


def test_a_harmless_edit_of_the_source_is_not_blamed_for_look_alikes():
    changes = {"a": Change.REPLACED, "n": Change.ADDED}
    assert blame("Abcde", "nnnnnA", changes) == (("n", Harm.NEW), ("n",))


def test_an_edited_document_that_was_ahead_already_is_not_blamed():
    assert blame("bbAcd", "bbcdeA", {"b": Change.REPLACED}) == (None, ("c", "d", "e"))


def test_a_document_below_the_top_has_pushed_nothing_out_of_it():
    assert blame("bcdeA", "bcdefnA", {"n": Change.ADDED}) == (None, ("f",))


def test_an_upload_that_fills_the_place_of_rewritten_evidence_is_not_blamed():
    changes = {"a": Change.REPLACED, "n": Change.ADDED}
    assert blame("bcdeAfghij", "bcdenfghij", changes) == (("a", Harm.REWRITTEN), ())
    assert blame("bcdeAfghij", "bcdenAfghi", changes) == (("n", Harm.NEW), ("n",))


def test_after_a_pipeline_change_a_document_must_explain_the_whole_fall():
    changes = {"n": Change.ADDED}
    assert blame("Abcde", "nnnbcA", changes, same_pipeline=False)[0] is None
    assert blame("Abcde", "nnnnnA", changes, same_pipeline=False)[0] == ("n", Harm.NEW)


def test_passages_without_document_names_blame_nothing():
    move = Move("q", Ranking((None,) * 5, 1), Ranking((None,) * 5, None))
    [regression] = attribute([move], {"n": Change.ADDED}, same_pipeline=True)
    assert (regression.cause, regression.displaced_by) == (None, ())


def test_the_most_damaging_document_leads_and_a_bystander_is_not_named():
    rankings = [("Abcde", "nnnnnA"), ("bcdAe", "hbcdnA"), ("Abcde", "nA"), ("bA", "A"), ("A", "A")]
    moves = [Move(f"q{n}", ranking(old), ranking(new)) for n, (old, new) in enumerate(rankings)]
    regressions = attribute(moves, {"n": Change.ADDED, "h": Change.ADDED}, same_pipeline=True)
    assert [regression.move.key for regression in regressions] == ["q0", "q1", "q2"]
    assert regressions[1].displaced_by == ("n", "h")
    assert culprits(regressions, []) == [Culprit("n", Harm.NEW, broke=2, lowered=3)]


def named(*rankings):
    moves = [Move(f"q{n}", ranking(old), ranking(new)) for n, (old, new) in enumerate(rankings)]
    regressions = attribute(moves, {"n": Change.ADDED, "h": Change.ADDED}, same_pipeline=True)
    return [each.document for each in culprits(regressions, [move for move in moves if move.damage < 0])]


def test_a_document_that_helps_more_than_it_harms_is_named_only_if_it_broke_a_question():
    assert named(("A", "nA")) == ["n"]
    assert named(("A", "nA"), ("bcdef", "N")) == []
    assert named(("bcdeA", "nbcdeA"), ("bcdef", "N")) == ["n"]


def test_one_slipped_place_beside_real_damage_is_not_named():
    assert named(("A", "nnnnn"), ("A", "nnnnn"), ("A", "hA")) == ["n"]
