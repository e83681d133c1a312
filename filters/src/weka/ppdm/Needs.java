package weka.ppdm;

import java.util.Arrays;
import java.util.Collections;
import java.util.stream.Collectors;
import weka.core.Attribute;
import weka.core.Capabilities;
import weka.core.CapabilitiesHandler;
import weka.core.Instances;

/** Capabilities say what a table may have. These also say what it must have. */
public final class Needs extends Capabilities {
  private static final long serialVersionUID = 1L;

  private final int mostAttributes;
  private final int[] types;

  /** It needs an attribute of one of these types, or with none, any but text or a nominal class. */
  public Needs(CapabilitiesHandler owner, int mostAttributes, int... types) {
    super(owner);
    this.mostAttributes = mostAttributes;
    this.types = types;
  }

  @Override
  public boolean test(Instances data) {
    if (!hasWhatItNeeds(data)) {
      m_FailReason = new PlainException("There is no " + kinds() + " attribute to protect.");
      return false;
    }
    if (data.numAttributes() > mostAttributes) {
      m_FailReason = new PlainException("It takes at most " + mostAttributes + " attributes.");
      return false;
    }
    return super.test(data);
  }

  private String kinds() {
    return types.length == 0
        ? "numeric, nominal or date"
        : Arrays.stream(types).mapToObj(Attribute::typeToString).collect(Collectors.joining(" or "));
  }

  private boolean hasWhatItNeeds(Instances data) {
    if (types.length > 0) {
      return Arrays.stream(types).anyMatch(data::checkForAttributeType);
    }
    return data.checkForAttributeType(Attribute.NUMERIC)
        || Collections.list(data.enumerateAttributes()).stream()
            .anyMatch(one -> one.isNominal() || one.isDate());
  }

  /** The chooser greys out a scheme by these two. */
  @Override
  public boolean supports(Capabilities data) {
    return mayHaveWhatItNeeds(data) && super.supports(data);
  }

  @Override
  public boolean supportsMaybe(Capabilities data) {
    return mayHaveWhatItNeeds(data) && super.supportsMaybe(data);
  }

  /** Capabilities that name no kind of attribute stand for no data set, and rule nothing out. */
  private boolean mayHaveWhatItNeeds(Capabilities data) {
    return types.length == 0
        || Arrays.stream(types).anyMatch(type -> has(data, type))
        || !data.getAttributeCapabilities().capabilities().hasNext();
  }

  private static boolean has(Capabilities data, int type) {
    switch (type) {
      case Attribute.NOMINAL:
        // WEKA names these for two labels or more.
        return data.handles(Capability.BINARY_ATTRIBUTES) || data.handles(Capability.BINARY_CLASS);
      case Attribute.DATE:
        return data.handles(Capability.DATE_ATTRIBUTES) || data.handles(Capability.DATE_CLASS);
      default:
        return data.handles(Capability.NUMERIC_ATTRIBUTES)
            || data.handles(Capability.NUMERIC_CLASS);
    }
  }
}
