"""Where examples come from: labelled frames, crops, or the hand tracker."""
