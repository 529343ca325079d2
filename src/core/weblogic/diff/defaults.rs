//! WebLogic's defaults for settings that the sandbox does not have, and that consoles and scripts often spell out.

const DEFAULTS: &[(&str, &str)] = &[
    ("acknowledgeInterval", "-1"),
    ("allowCloseInOnMessage", "false"),
    ("blockSize", "-1"),
    ("compressionThreshold", "2147483647"),
    ("conversationIdleTimeMaximum", "0"),
    ("defaultLoadAlgorithm", "round-robin"),
    ("deletesPerBatchMaximum", "20"),
    ("deletesPerStatementMaximum", "20"),
    ("fileLockingEnabled", "true"),
    ("hostingTemporaryDestinations", "true"),
    ("initialSize", "0"),
    ("insertsPerBatchMaximum", "20"),
    ("ioBufferSize", "-1"),
    ("maxFileSize", "1342177280"),
    ("maxWindowBufferSize", "-1"),
    ("messageCompressionOptions", "GZIP_DEFAULT_COMPRESSION"),
    ("messageLoggingEnabled", "false"),
    ("messagingPerformancePreference", "25"),
    ("minWindowBufferSize", "-1"),
    ("multicastPort", "6001"),
    ("multicastTimeToLive", "1"),
    ("oneWaySendMode", "disabled"),
    ("oneWaySendWindowSize", "1"),
    ("overrunPolicy", "KeepOld"),
    ("pagingBlockSize", "-1"),
    ("pagingFileLockingEnabled", "true"),
    ("pagingIoBufferSize", "-1"),
    ("pagingMaxFileSize", "1342177280"),
    ("pagingMessageCompressionEnabled", "false"),
    ("safExportPolicy", "All"),
    ("storeMessageCompressionEnabled", "false"),
    ("synchronousWritePolicy", "Direct-Write"),
    ("threeStepThreshold", "200000"),
    ("totalReconnectPeriodMillis", "-1"),
    ("windowInterval", "0"),
    ("workerCount", "1"),
    ("workerPreferredBatchSize", "10"),
];

/// Whichever beans hold it, such as a server's default store.
pub(super) fn of(path: &str) -> Option<&'static str> {
    let name = path.rsplit('/').next()?;
    DEFAULTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, value)| value)
}
