// Included where IS10_paraling_compat.conf includes its sink.
\{\cm[standardSink{?}:the sink that opensmile.Smile includes]}

// That configuration keeps every frame and spectrum of the clip, about 5 MB a second, though each is read once.
// Ring buffers, which openSMILE's other sets use, give the same features. The levels after a framer inherit its kind.
[fr40:cFramer]
\{\cm[bufferModeRbConf{?}:the settings of a ring buffer]}

[fr25:cFramer]
\{\cm[bufferModeRbConf]}
