//! WebLogic's defaults for settings that the sandbox does not have, and that consoles and scripts often spell out.

const DEFAULTS: &[(&str, &str)] = &[
    ("acknowledgeInterval", "-1"),
    ("allowCloseInOnMessage", "false"),
    ("blockSize", "-1"),
    ("compressionThreshold", "2147483647"),
    ("conversationIdleTimeMaximum", "0"),
    ("deletesPerBatchMaximum", "20"),
    ("deletesPerStatementMaximum", "20"),
    ("hostingTemporaryDestinations", "true"),
    ("initialSize", "0"),
    ("insertsPerBatchMaximum", "20"),
    ("ioBufferSize", "-1"),
    ("maxWindowBufferSize", "-1"),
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

pub(super) fn of(name: &str) -> Option<&'static str> {
    DEFAULTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, value)| value)
}
