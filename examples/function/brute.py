class Solution:
    def bestWindow(self, nums: list[int], k: int) -> int:  # noqa: FA102
        return max(sum(nums[i : i + k]) for i in range(len(nums) - k + 1))
