package weka.ppdm;

import weka.core.Capabilities;
import weka.core.CapabilitiesHandler;
import weka.core.Instances;

/** The capabilities of a scheme that passes any attribute by, but needs a numeric one. */
final class NeedsNumbers extends Capabilities {
  private static final long serialVersionUID = 1L;

  NeedsNumbers(CapabilitiesHandler owner) {
    super(owner);
  }

  @Override
  public boolean test(Instances data) {
    if (!data.checkForAttributeType(weka.core.Attribute.NUMERIC)) {
      m_FailReason = new PlainException("There is no numeric attribute to protect.");
      return false;
    }
    return super.test(data);
  }

  /** The chooser greys out a scheme by these two. */
  @Override
  public boolean supports(Capabilities data) {
    return hasNumbers(data) && super.supports(data);
  }

  @Override
  public boolean supportsMaybe(Capabilities data) {
    return hasNumbers(data) && super.supportsMaybe(data);
  }

  /** A filter that names no kind of attribute stands for no data set, and rules nothing out. */
  private static boolean hasNumbers(Capabilities data) {
    return data.handles(Capability.NUMERIC_ATTRIBUTES)
        || data.handles(Capability.NUMERIC_CLASS)
        || !data.getAttributeCapabilities().capabilities().hasNext();
  }
}
