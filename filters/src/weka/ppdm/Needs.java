package weka.ppdm;

import java.util.Collections;
import weka.core.Attribute;
import weka.core.Capabilities;
import weka.core.CapabilitiesHandler;
import weka.core.Instances;

/** Capabilities say what a table may have. These also say what it must have. */
public final class Needs extends Capabilities {
  private static final long serialVersionUID = 1L;

  private final boolean numbers;
  private final int mostAttributes;

  /** It needs a numeric attribute, or else any that is no text and no nominal class. */
  public Needs(CapabilitiesHandler owner, boolean numbers, int mostAttributes) {
    super(owner);
    this.numbers = numbers;
    this.mostAttributes = mostAttributes;
  }

  @Override
  public boolean test(Instances data) {
    if (!hasWhatItNeeds(data)) {
      String kind = numbers ? "numeric" : "numeric, nominal or date";
      m_FailReason = new PlainException("There is no " + kind + " attribute to protect.");
      return false;
    }
    if (data.numAttributes() > mostAttributes) {
      m_FailReason = new PlainException("It takes at most " + mostAttributes + " attributes.");
      return false;
    }
    return super.test(data);
  }

  private boolean hasWhatItNeeds(Instances data) {
    return data.checkForAttributeType(Attribute.NUMERIC)
        || !numbers
            && Collections.list(data.enumerateAttributes()).stream()
                .anyMatch(one -> one.isNominal() || one.isDate());
  }

  /** The chooser greys out a scheme by these two. */
  @Override
  public boolean supports(Capabilities data) {
    return mayHaveNumbers(data) && super.supports(data);
  }

  @Override
  public boolean supportsMaybe(Capabilities data) {
    return mayHaveNumbers(data) && super.supportsMaybe(data);
  }

  /** Capabilities that name no kind of attribute stand for no data set, and rule nothing out. */
  private boolean mayHaveNumbers(Capabilities data) {
    return !numbers
        || data.handles(Capability.NUMERIC_ATTRIBUTES)
        || data.handles(Capability.NUMERIC_CLASS)
        || !data.getAttributeCapabilities().capabilities().hasNext();
  }
}
