package weka.ppdm;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import weka.core.Instances;

/** Tables in direct buffers, which Python shares. There are several, as one holds only 2 GB. */
public final class Buffers {
  private Buffers() {}

  public static Instances read(ByteBuffer[] parts) throws IOException {
    return new WireReader(new Source(parts)).readTable();
  }

  public static ByteBuffer[] write(Instances data) throws IOException {
    Sink sink = new Sink();
    WireWriter writer = new WireWriter(sink);
    writer.writeTable(data);
    writer.flush();
    return sink.parts.toArray(new ByteBuffer[0]);
  }

  private static final class Source extends InputStream {
    private final Iterator<ByteBuffer> parts;
    private ByteBuffer part = ByteBuffer.allocate(0);

    Source(ByteBuffer[] parts) {
      this.parts = Arrays.asList(parts).iterator();
    }

    @Override
    public int read() {
      return hasMore() ? Byte.toUnsignedInt(part.get()) : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int wanted) {
      if (!hasMore()) {
        return -1;
      }
      int size = Math.min(wanted, part.remaining());
      part.get(bytes, offset, size);
      return size;
    }

    private boolean hasMore() {
      while (!part.hasRemaining() && parts.hasNext()) {
        part = parts.next();
      }
      return part.hasRemaining();
    }
  }

  private static final class Sink extends OutputStream {
    private final List<ByteBuffer> parts = new ArrayList<>();

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int size) {
      ByteBuffer part = ByteBuffer.allocateDirect(size).put(bytes, offset, size);
      part.flip();
      parts.add(part);
    }
  }
}
