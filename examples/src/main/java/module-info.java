/** Small programs that use Twinwire. */
module com.example.twinwire {
  requires dev.twinwire;
}
