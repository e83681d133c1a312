package weka.ppdm;

import weka.core.WekaException;

/** A failure that the user can mend. WEKA prints it as one line, since it has no stack trace. */
final class PlainException extends WekaException {
  private static final long serialVersionUID = 1L;

  PlainException(String message) {
    super(message);
  }

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }

  @Override
  public String toString() {
    return "weka-ppdm: " + getMessage();
  }
}
