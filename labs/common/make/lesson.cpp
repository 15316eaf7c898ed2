// The lab as `make run` builds it: the exercise and the CPU path, with no ladder, peer or tool.
// build.mk includes the lab's own files before this one, and defines LAB and CPU_PATH.

cudalabs::Lab cudalabs::LAB::lab() {
  Lab lab = handout_lab();
  lab.variants.insert(lab.variants.begin(), on_cpu("cpu", CPU_PATH));
  return lab;
}
