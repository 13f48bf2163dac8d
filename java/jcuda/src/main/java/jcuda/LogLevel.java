package jcuda;

/** How much to log. */
public enum LogLevel {
    LOG_QUIET,
    LOG_ERROR,
    LOG_WARNING,
    LOG_INFO,
    LOG_DEBUG,
    LOG_TRACE,
    LOG_DEBUGTRACE
}
