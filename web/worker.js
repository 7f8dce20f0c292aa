// A Web Worker's script, for a page whose content security policy forbids the copy in memory.
import { Inbox, initSync } from "./engine.js";
import { serve } from "./serve.js";

serve(initSync, Inbox);
