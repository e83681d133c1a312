"""The parts that a promise of privacy rests on."""
